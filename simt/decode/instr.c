#include "simt/decode/instr.h"

#include "simt/decode/flow.h"

#include <string.h>

bool instr_is(const Instr *instr, const char *name)
{
    return instr->ptx && mnemonic_is(instr->ptx->mnemonic, name);
}

bool instr_has(const Instr *instr, const char *modifier)
{
    const size_t length = strlen(modifier);
    for (const char *dot = instr->ptx ? strchr(instr->ptx->mnemonic, '.') : NULL; dot;
         dot = strchr(dot + 1, '.'))
        if (strncmp(dot + 1, modifier, length) == 0 && strchr(".:", dot[1 + length]))
            return true;
    return false;
}

const MatrixStep *instr_matrix(const Code *code, const Instr *instr)
{
    if (instr->op != OP_MATRIX && instr->op != OP_LOAD_MATRIX && instr->op != OP_TRANSPOSE)
        return NULL;
    return &g_array_index(code->matrix_steps, MatrixStep, instr->detail);
}

const Access *instr_access(const Code *code, const Instr *instr)
{
    const MatrixStep *step = instr_matrix(code, instr);
    const Access *accesses = (const Access *)(void *)code->accesses->data;
    if (instr->op == OP_LOAD || instr->op == OP_POLL || instr->op == OP_STORE ||
        instr->op == OP_ATOMIC || instr->op == OP_MBARRIER)
        return &accesses[instr->detail];
    if (instr->op == OP_ASYNC_COPY)
        return &accesses[instr->detail + 1];
    if (instr->op == OP_LOAD_MATRIX || (instr->op == OP_MATRIX && step->op.kind != MATRIX_MULTIPLY))
        return &accesses[step->access];
    return NULL;
}

static void add_slots(GArray *list, Slot first, uint32_t count)
{
    for (Slot slot = first; slot < first + (Slot)count; slot++)
        if (slot != SLOT_SINK && slot != SLOT_SINK_HIGH)
            g_array_append_val(list, slot);
}

static void add_each(GArray *list, const Slot *slots, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        add_slots(list, slots[i], 1);
}

static void add_addresses(GArray *list, const Code *code, const Instr *instr)
{
    const Access *access = instr_access(code, instr);
    if (access)
        add_slots(list, access->address, access->is_shared ? 1 : 2);
    if (instr->op == OP_ASYNC_COPY)
        add_slots(list, access[-1].address, 1);
    if (access && (instr->op == OP_ASYNC_COPY || instr->op == OP_MATRIX))
        add_slots(list, instr->a, 1); /* the length, or the tile's stride */
}

static void add_matrix_operands(GArray *list, const Instr *instr, const MatrixStep *step)
{
    if (instr->op == OP_TRANSPOSE) {
        add_each(list, step->a, 1);
    } else if (instr->op == OP_MATRIX && step->op.kind == MATRIX_STORE) {
        add_each(list, step->d, step->op.moved.n_words);
    } else if (instr->op == OP_MATRIX && step->op.kind == MATRIX_MULTIPLY) {
        add_each(list, step->a, step->op.a.n_words);
        add_each(list, step->b, step->op.b.n_words);
        add_each(list, step->c, step->op.c.n_words);
    }
}

static void add_operands(GArray *list, const Code *code, const Instr *instr)
{
    if (instr_matrix(code, instr)) {
        add_matrix_operands(list, instr, instr_matrix(code, instr));
    } else if (instr->op == OP_STORE) {
        const Access *access = instr_access(code, instr);
        add_each(list, access->words, access->n_words);
    } else if (instr->op == OP_EXTERN || instr->op == OP_RECURSE) {
        const Call *call = &g_array_index(code->calls, Call, instr->detail);
        for (uint32_t i = 0; i < call->n_arguments; i++)
            add_slots(list, call->arguments[i].first, call->arguments[i].count);
    } else if (instr_ends_segment(instr)) {
        add_slots(list, instr->a, instr->op == OP_BRANCH);
    } else if (instr->op != OP_ASYNC_COPY && instr->op != OP_UNSET) {
        const Slot slots[] = { instr->a, instr->b, instr->c, instr->e };
        const bool is_whole = instr->op == OP_MOVE || instr->op == OP_ATOMIC;
        for (uint32_t i = 0; i < G_N_ELEMENTS(slots); i++)
            if (i < 2 || slots[i] != SLOT_ZERO)
                add_slots(list, slots[i], is_whole ? instr->words : 1 + (instr->wide >> i & 1));
    }
}

static uint32_t matrix_result_words(const Instr *instr, const MatrixStep *step)
{
    if (instr->op != OP_MATRIX)
        return instr->op == OP_TRANSPOSE ? 1 : instr->flags & MODE;
    if (step->op.kind == MATRIX_MULTIPLY)
        return step->op.d.n_words;
    return step->op.kind == MATRIX_LOAD ? step->op.moved.n_words : 0;
}

static void add_results(GArray *list, const Code *code, const Instr *instr)
{
    const MatrixStep *step = instr_matrix(code, instr);
    if (step) {
        add_each(list, step->d, matrix_result_words(instr, step));
    } else if (instr->op == OP_LOAD || instr->op == OP_POLL || instr->op == OP_ATOMIC) {
        const Access *access = instr_access(code, instr);
        add_each(list, access->words, access->n_words);
    } else if (instr->op == OP_EXTERN || instr->op == OP_RECURSE) {
        const Call *call = &g_array_index(code->calls, Call, instr->detail);
        add_slots(list, call->result.first, call->result.count);
    } else if (instr->op != OP_UNSET) {
        add_slots(list, instr->d, instr->op == OP_CLOCK ? 2 : instr->words);
        add_slots(list, instr->second, 1);
    }
}

const GArray *instr_slots(const Code *code, const Instr *instr, SlotRole role, GArray *list)
{
    g_array_set_size(list, 0);
    if (role == SLOTS_ADDRESSES)
        add_addresses(list, code, instr);
    else if (role == SLOTS_OPERANDS)
        add_operands(list, code, instr);
    else
        add_results(list, code, instr);
    return list;
}
