/* Marks the accesses whose address register is as an earlier access of the same segment left it.
 * An unrolled loop is mostly these, and they need not work out their array and pattern again. */
#include "simt/decode/decoder.h"

enum { REMEMBERED = 16 };

/* The latest accesses through distinct registers; NULL where there is none. */
typedef struct {
    const Access *accesses[REMEMBERED];
    uint32_t next;
} Recent;

static void forget_slots(Recent *recent, Slot first, uint32_t count)
{
    for (uint32_t i = 0; i < REMEMBERED; i++) {
        const Access *access = recent->accesses[i];
        if (access && first <= access->address + 1 && access->address < first + (Slot)count)
            recent->accesses[i] = NULL;
    }
}

static void note_access(Recent *recent, Access *access)
{
    for (uint32_t i = 0; i < REMEMBERED; i++) {
        const Access *old = recent->accesses[i];
        if (!old || old->pattern != access->pattern)
            continue;
        access->repeats = old->address == access->address && old->size == access->size &&
                          old->is_shared == access->is_shared && !old->is_odd && !access->is_odd;
        recent->accesses[i] = access;
        return;
    }
    recent->accesses[recent->next++ % REMEMBERED] = access;
}

void mark_repeats(Code *code)
{
    Recent recent = { 0 };
    for (guint pc = 0; pc < code->instrs->len; pc++) {
        const Instr *instr = &g_array_index(code->instrs, Instr, pc);
        if (instr->op < OP_LOAD) {
            forget_slots(&recent, instr->d, instr->words);
        } else if (instr->op == OP_LOAD || instr->op == OP_STORE) {
            Access *access = &g_array_index(code->accesses, Access, instr->detail);
            note_access(&recent, access);
            for (uint32_t w = 0; instr->op == OP_LOAD && w < access->n_words; w++)
                forget_slots(&recent, access->words[w], 1);
        } else {
            recent = (Recent){ 0 };
        }
    }
}
