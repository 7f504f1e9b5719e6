/* Works out, from a kernel's decoded instructions, how its threads wait for each other.
 *
 * PTX does not say whether a volatile word is a flag or just data, nor whether a thread that jumps
 * past a barrier is leaving the kernel or means to go on. What the code does next does say so. */
#include "simt/decode/decoder.h"
#include "simt/decode/instr.h"

#include <string.h>

enum { MAX_HOLDERS = 48, MAX_STEPS = 4096, MAX_VISITS = 2 };

static Access *access_of(const Code *code, const Instr *instr)
{
    return &g_array_index(code->accesses, Access, instr->detail);
}

/* A value that was read from memory, and all that is computed from it, at one place in the code. */
typedef struct {
    uint32_t pc, n_slots;
    Slot slots[MAX_HOLDERS];
    bool is_in_memory; /* it has been stored, so any load may bring it back */
} Holders;

static bool holds(const Holders *holders, Slot slot)
{
    for (uint32_t i = 0; i < holders->n_slots; i++)
        if (holders->slots[i] == slot)
            return true;
    return false;
}

/* When there are too many, the one that has held it longest is forgotten. */
static void set_holders(Holders *holders, Slot first, uint32_t count, bool do_hold)
{
    const uint32_t added = do_hold && first != SLOT_SINK ? count : 0;
    uint32_t kept = 0;
    for (uint32_t i = holders->n_slots + added > MAX_HOLDERS ? added : 0; i < holders->n_slots; i++)
        if ((uint32_t)(holders->slots[i] - first) >= count)
            holders->slots[kept++] = holders->slots[i];
    for (uint32_t i = 0; i < added; i++)
        holders->slots[kept++] = first + (Slot)i;
    holders->n_slots = kept;
}

static bool is_a_source(const Holders *holders, const Instr *instr)
{
    const Slot sources[] = { instr->a, instr->b, instr->c, instr->e };
    const uint32_t wide = instr->op == OP_MOVE ? instr->words - 1U : instr->wide;
    for (uint32_t i = 0; i < G_N_ELEMENTS(sources); i++)
        if (holds(holders, sources[i]) || (wide >> i & 1 && holds(holders, sources[i] + 1)))
            return true;
    return false;
}

/* A load or store at a fixed place in local memory is decoded as a move, but a pointer may reach
 * that place too. */
static bool moves_local(const Instr *instr, const char *mnemonic)
{
    return instr->ptx && mnemonic_is(instr->ptx->mnemonic, mnemonic) &&
           !strstr(instr->ptx->mnemonic, ".param");
}

static uint32_t follow_access(Holders *holders, const Instr *instr, const Access *access)
{
    const bool is_operand = instr->op == OP_ATOMIC && is_a_source(holders, instr);
    uint32_t uses = holds(holders, access->address) || is_operand ? USE_OTHER : 0;
    if (instr->op == OP_ATOMIC && instr->mode == ATOMIC_SWAP && holds(holders, instr->a))
        uses |= USE_GUESS;
    for (uint32_t w = 0; w < access->n_words; w++) {
        if (access->kind != ACCESS_WRITE) {
            set_holders(holders, access->words[w], 1,
                        holders->is_in_memory && access->kind == ACCESS_READ);
        } else if (holds(holders, access->words[w])) {
            holders->is_in_memory |= access->strength == STRENGTH_PLAIN;
            uses |= USE_OTHER;
        }
    }
    return uses;
}

/* Moves the holders past one instruction, and returns the Uses that it makes of them. */
static uint32_t follow(const Code *code, Holders *holders, const Instr *instr)
{
    switch (instr->op) {
    case OP_LOAD:
    case OP_POLL:
    case OP_STORE:
    case OP_ATOMIC:
        return follow_access(holders, instr, access_of(code, instr));
    case OP_BRANCH:
        if (!holds(holders, instr->a))
            return 0;
        return instr->flags & (BRANCH_TAKEN_LEAVES_LOOP | BRANCH_OTHER_LEAVES_LOOP)
                   ? USE_BRANCH | USE_LOOP_TEST
                   : USE_BRANCH;
    case OP_JUMP:
    case OP_EXIT:
        return 0;
    case OP_UNSET:
        set_holders(holders, instr->d, instr->flags, false);
        return 0;
    case OP_EXTERN:
    case OP_RECURSE:
        return USE_OTHER;
    default: {
        const bool is_source =
            is_a_source(holders, instr) || (holders->is_in_memory && moves_local(instr, "ld"));
        holders->is_in_memory |= is_source && moves_local(instr, "st");
        set_holders(holders, instr->d, instr->words, is_source);
        set_holders(holders, instr->second, 1, is_source);
        return 0;
    }
    }
}

/* Follows the value that the instruction at `pc` reads, nearest instructions first. It takes no
 * jump that leads outside the instructions from `first` to `last`. */
static uint32_t find_uses(const Code *code, uint32_t pc, uint32_t first, uint32_t last)
{
    const Access *access = access_of(code, code_instr(code, pc));
    g_autoptr(GHashTable) visits = g_hash_table_new(NULL, NULL); /* of jumps, by pc */
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(Holders));
    Holders at = { .pc = pc + 1 };
    for (uint32_t w = 0; w < access->n_words; w++)
        set_holders(&at, access->words[w], 1, true);
    g_array_append_val(queue, at);
    uint32_t uses = 0;
    for (guint next = 0, steps = 0; next < queue->len; next++) {
        at = g_array_index(queue, Holders, next);
        const Instr *instr = NULL;
        do {
            instr = code_instr(code, at.pc++);
            uses |= follow(code, &at, instr);
            if (++steps == MAX_STEPS)
                return uses | USE_OTHER;
        } while ((instr->op < OP_JUMP || instr->op > OP_EXIT) && (at.n_slots || at.is_in_memory));
        const guint seen = GPOINTER_TO_UINT(g_hash_table_lookup(visits, instr));
        if ((instr->op != OP_JUMP && instr->op != OP_BRANCH) || seen == MAX_VISITS)
            continue;
        g_hash_table_insert(visits, (gpointer)instr, GUINT_TO_POINTER(seen + 1));
        const uint32_t targets[] = { instr->target, instr->other };
        for (uint32_t i = 0; i < G_N_ELEMENTS(targets); i++) {
            at.pc = targets[i];
            if (at.pc >= first && at.pc <= last)
                g_array_append_val(queue, at);
        }
    }
    return uses;
}

/* Finds the first and last instructions of the innermost loop around `pc`, if there is one. */
static bool find_loop_around(const Code *code, uint32_t pc, uint32_t *head, uint32_t *back)
{
    for (*back = pc; *back < code->instrs->len; ++*back) {
        const Instr *instr = code_instr(code, *back);
        *head = MIN(instr->target, instr->other);
        if (instr_may_jump_back(code, *back) && *head <= pc)
            return true;
    }
    return false;
}

bool code_waits_on_load(const Code *code, uint32_t pc)
{
    const Instr *load = code_instr(code, pc);
    uint32_t head, back;
    if ((load->op != OP_LOAD && load->op != OP_POLL) || !find_loop_around(code, pc, &head, &back))
        return false;
    for (uint32_t at = head; at < back; at++)
        if (code_instr(code, at)->op == OP_STORE || code_instr(code, at)->op == OP_ATOMIC)
            return false;
    return find_uses(code, pc, head, back) & USE_LOOP_TEST;
}

/* Whether the order in which threads come to this instruction can show. It cannot for atomics that
 * all do the same commutative thing, `combining`, and whose results nobody looks at. */
static bool shows_order(const Code *code, const Instr *instr, const Instr **combining)
{
    if (instr->op == OP_LOAD || instr->op == OP_STORE)
        return access_of(code, instr)->strength != STRENGTH_PLAIN;
    if (instr->op != OP_ATOMIC)
        return instr->op == OP_POLL || instr->op == OP_MBARRIER ||
               (instr->op == OP_BARRIER && instr->flags & HAS_COUNT);
    *combining = *combining ? *combining : instr;
    return access_of(code, instr)->uses || !instr->run || instr->mode == ATOMIC_EXTREME ||
           instr->run != (*combining)->run || instr->flags != (*combining)->flags;
}

static bool is_poll(const Access *load)
{
    return load->strength == STRENGTH_ATOMIC || load->uses & USE_GUESS ||
           (load->strength == STRENGTH_VOLATILE && load->uses & USE_BRANCH);
}

void mark_polls(Code *code)
{
    bool may_guess = false; /* with plain loads, at the outcome of an atomic */
    for (guint pc = 0; pc < code->instrs->len; pc++) {
        const Instr *instr = code_instr(code, pc);
        may_guess |=
            instr->op == OP_ATOMIC && (instr->mode == ATOMIC_SWAP || instr->mode == ATOMIC_EXTREME);
    }
    const Instr *combining = NULL;
    uint32_t n_followed = 0;
    for (guint pc = 0; pc < code->instrs->len; pc++) {
        enum { MAX_FOLLOWED = 1 << 13 }; /* of plain and volatile loads, to bound the time */
        Instr *instr = code_instr(code, pc);
        Access *access =
            instr->op == OP_LOAD || instr->op == OP_ATOMIC ? access_of(code, instr) : NULL;
        if (access && (access->strength != STRENGTH_PLAIN || may_guess))
            access->uses = n_followed++ < MAX_FOLLOWED
                               ? find_uses(code, pc, 0, code->instrs->len - 1)
                               : USE_OTHER;
        if (access && instr->op == OP_LOAD && is_poll(access))
            instr->op = OP_POLL;
        if (access && instr->op == OP_POLL && access->uses & USE_LOOP_TEST && !code->waits_on_flag)
            code->waits_on_flag = code_waits_on_load(code, pc);
        if (shows_order(code, instr, &combining) && !code->order_line)
            code->order_line = MAX(instr->line, 1);
        code->orders_some_threads |=
            instr->op == OP_FENCE || instr->op == OP_WARP_SYNC || code->order_line;
    }
}

/* Whether running this is more than being on the way out of the kernel. */
static bool is_work(const Instr *instr, uint32_t pc)
{
    if (instr->op == OP_JUMP || instr->op == OP_BRANCH)
        return instr->target <= pc || instr->flags & BRANCH_IN_SOURCE;
    return instr->op == OP_STORE || instr->op == OP_ATOMIC || instr->op == OP_BARRIER ||
           instr->op == OP_ASYNC_COPY || instr->op == OP_EXTERN || instr->op >= OP_FIRST_COLLECTIVE;
}

/* The instructions that can come after the one at `pc`, going only forwards. A jump back to the
 * head of a loop leads on to what follows the loop. Returns how many there are. */
static uint32_t later_successors(const Code *code, uint32_t pc, uint32_t next[2])
{
    const Instr *instr = code_instr(code, pc);
    const bool jumps = instr->op == OP_JUMP || instr->op == OP_BRANCH;
    next[0] = jumps ? MAX(instr->target, pc + 1) : pc + 1;
    next[1] = instr->op == OP_BRANCH ? MAX(instr->other, pc + 1) : next[0];
    return instr->op == OP_EXIT || instr->op == OP_TRAP ||
                   MAX(next[0], next[1]) >= code->instrs->len
               ? 0
               : 2;
}

/* Where the code starts that a jump from `from` to `to` leaves behind: at the head of the outermost
 * loop that it leaves, if any. `backs` has the backward jumps from `from` on, the last first. */
static uint32_t left_behind(const Code *code, const GArray *backs, uint32_t from, uint32_t to)
{
    uint32_t start = from;
    for (guint i = backs->len; i-- > 0 && g_array_index(backs, guint, i) < to;) {
        const Instr *back = code_instr(code, g_array_index(backs, guint, i));
        start = MIN(start, MIN(back->target, back->other));
    }
    return start;
}

/* A jump skips a barrier if it leads past it, or out of a loop around it, and on to work that the
 * threads at the barrier have yet to do. An early return leads to no such work. This goes by the
 * order of the instructions, which is the source's only under -G. Each barrier has one bit. */
void mark_skips(Code *code)
{
    const guint count = code->instrs->len;
    g_autofree uint64_t *above = g_new0(uint64_t, count + 1); /* the barriers at lower pcs */
    g_autofree uint64_t *after = g_new0(uint64_t, count);     /* those that lead here */
    g_autofree uint64_t *works = g_new0(uint64_t, count);     /* those whose work lies ahead */
    uint32_t next[2];
    for (guint pc = 0; pc < count; pc++) {
        Instr *instr = code_instr(code, pc);
        uint64_t bit = 0;
        if (instr->op == OP_BARRIER) {
            const bool is_checked = !(instr->flags & HAS_COUNT) && code->n_barriers < 64;
            instr->detail = is_checked ? code->n_barriers++ : NO_PC;
            bit = is_checked ? UINT64_C(1) << instr->detail : 0;
        }
        above[pc + 1] = above[pc] | bit;
        for (uint32_t i = later_successors(code, pc, next); i-- > 0;)
            after[next[i]] |= after[pc] | bit;
    }
    g_autoptr(GArray) backs = g_array_new(FALSE, FALSE, sizeof(guint));
    code->skips = g_malloc0_n(code->n_segments, sizeof *code->skips);
    for (guint pc = count; pc-- > 0;) {
        const Instr *instr = code_instr(code, pc);
        const bool jumps = instr->op == OP_JUMP || instr->op == OP_BRANCH;
        if (instr_may_jump_back(code, pc))
            g_array_append_val(backs, pc);
        works[pc] = is_work(instr, pc) ? after[pc] : 0;
        for (uint32_t i = later_successors(code, pc, next); i-- > 0;) {
            works[pc] |= works[next[i]];
            if (jumps && next[i] == (i ? instr->other : instr->target) && works[next[i]])
                code->skips[instr->detail][i] =
                    works[next[i]] & above[next[i]] & ~above[left_behind(code, backs, pc, next[i])];
        }
    }
}
