/* Questions about one decoded instruction: what it is, and which slots it reads and writes. */
#pragma once

#include "simt/decode/code.h"

/* The Access that says where an instruction touches memory, or NULL. Of a cp.async, the read. */
const Access *instr_access(const Code *code, const Instr *instr);

/* The fragments of a matrix instruction, or NULL for any other. */
const MatrixStep *instr_matrix(const Code *code, const Instr *instr);

/* Whether the instruction's PTX mnemonic is `name`, with or without modifiers. */
bool instr_is(const Instr *instr, const char *name);
bool instr_has(const Instr *instr, const char *modifier);

static inline bool instr_ends_segment(const Instr *instr)
{
    return instr->op == OP_JUMP || instr->op == OP_BRANCH || instr->op == OP_EXIT;
}

/* Whether the instruction at `pc` can lead on to the next iteration of a loop. */
static inline bool instr_may_jump_back(const Code *code, uint32_t pc)
{
    const Instr *instr = code_instr(code, pc);
    return (instr->op == OP_JUMP || instr->op == OP_BRANCH) &&
           MIN(instr->target, instr->other) <= pc;
}

static inline bool slot_is_temporary(Slot slot)
{
    return slot >= SLOT_SCRATCH && slot < SLOT_FRAMES;
}

typedef enum { SLOTS_ADDRESSES, SLOTS_OPERANDS, SLOTS_RESULTS } SlotRole;

/* Makes `list`, an array of Slot, hold the instruction's slots of one role, and returns it. */
const GArray *instr_slots(const Code *code, const Instr *instr, SlotRole role, GArray *list);
