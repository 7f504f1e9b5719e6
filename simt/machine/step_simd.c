/* The inner loop: one decoded instruction at a time, for all the lanes of a path.
 *
 * `mask` has the lanes that run. `writable` also has those whose destination may be overwritten
 * without harm; when that is all 32, a result is stored with no blending. */
#include "simt/machine/access_simd.h"
#include "simt/machine/exec.h"
#include "simt/machine/unwritten.h"

INNER void compute(const Warp *warp, const Instr *instr, Lanes *d)
{
    const Lanes *reg = warp->reg;
    instr->run(d, &reg[instr->a], &reg[instr->b], &reg[instr->c], &reg[instr->e], instr->flags);
}

INNER void commit(Warp *warp, const Instr *instr, const Lanes *result, uint32_t writable,
                  uint32_t unset)
{
    for (Slot w = 0; w < instr->words; w++) {
        lanes_copy(&warp->reg[instr->d + w], &result[w], writable);
        warp->unset[instr->d + w] = (warp->unset[instr->d + w] & ~writable) | unset;
    }
}

INNER void step_arithmetic(Machine *machine, Warp *warp, const Instr *instr, uint32_t mask,
                           uint32_t writable)
{
    uint32_t *unsets = warp->unset;
    uint32_t unset =
        (unsets[instr->a] | unsets[instr->b] | unsets[instr->c] | unsets[instr->e]) & mask;
    if (G_LIKELY(!unset && writable == UINT32_MAX)) {
        unsets[instr->d] = unsets[instr->d + instr->words - 1] = 0;
        compute(warp, instr, &warp->reg[instr->d]);
        return;
    }
    if (unset)
        unset = unwritten_spread(machine, warp, instr);
    Lanes result[2];
    compute(warp, instr, result);
    commit(warp, instr, result, writable, unset);
}

INNER void step_select(Machine *machine, Warp *warp, const Instr *instr, uint32_t mask,
                       uint32_t writable)
{
    const uint32_t chosen = lanes_true(&warp->reg[instr->c]);
    const uint32_t *unsets = warp->unset;
    const uint32_t unset =
        (unsets[instr->c] | (unsets[instr->a] & chosen) | (unsets[instr->b] & ~chosen)) & mask;
    if (G_UNLIKELY(unset)) {
        const Slot source = unsets[instr->c] & mask            ? instr->c
                            : unsets[instr->a] & chosen & mask ? instr->a
                                                               : instr->b;
        warp->origin[instr->d] =
            unwritten_register_state(machine, warp, instr, source, first_lane(unset));
    }
    Lanes result;
    lanes_select(&result, chosen, &warp->reg[instr->a], &warp->reg[instr->b]);
    lanes_copy(&warp->reg[instr->d], &result, writable);
    warp->unset[instr->d] = (warp->unset[instr->d] & ~writable) | unset;
}

static void step_field(Machine *machine, Warp *warp, const Instr *instr, uint32_t mask)
{
    const bool has_unset = (warp->unset[instr->a] | warp->unset[instr->b]) & mask;
    const uint32_t unset = has_unset ? unwritten_spread(machine, warp, instr) : 0;
    const uint32_t shift = instr->flags & FIELD_SHIFT;
    const uint32_t ones = instr->flags & FIELD_HALF ? 0xffff : 0xff;
    const uint32_t sign = instr->flags & FIELD_SIGNED ? ones / 2 + 1 : 0;
    const uint32_t *a = warp->reg[instr->a].lane;
    const uint32_t *b = warp->reg[instr->b].lane;
    Lanes result;
    if (instr->op == OP_EXTRACT) {
        EACH_LANE (l)
            result.lane[l] = ((a[l] >> shift & ones) ^ sign) - sign;
    } else {
        EACH_LANE (l)
            result.lane[l] = (a[l] & ~(ones << shift)) | (b[l] & ones) << shift;
    }
    lanes_copy(&warp->reg[instr->d], &result, mask);
    warp->unset[instr->d] = (warp->unset[instr->d] & ~mask) | unset;
}

/* A shuffle among all 32 lanes of values that are all written. False for any other. */
static bool shuffle_whole_warp(Warp *warp, const Instr *instr, uint32_t mask)
{
    Lanes *reg = warp->reg;
    uint32_t *unset = warp->unset;
    if (mask != UINT32_MAX || unset[instr->a] | unset[instr->b] | unset[instr->e] ||
        lanes_differing(&reg[instr->e], &reg[SLOT_ZERO], UINT32_MAX))
        return false;
    Lanes taken, is_inside;
    EACH_LANE (l) {
        const int32_t source = shuffle_source(instr->flags & MODE, (int32_t)l,
                                              reg[instr->b].lane[l], reg[instr->c].lane[l]);
        is_inside.lane[l] = source < 0 ? 0 : UINT32_MAX;
        taken.lane[l] = source < 0 ? l : (uint32_t)source;
    }
    EACH_LANE (l)
        taken.lane[l] = reg[instr->a].lane[taken.lane[l]];
    reg[instr->d] = taken;
    reg[instr->second] = is_inside;
    unset[instr->d] = unset[instr->second] = 0;
    return true;
}

static void handle(Machine *machine, Warp *warp, const Instr *instr)
{
#define AS_ROW(id, handler) [OP_##id] = handler,
    static ExecFn *const handlers[OP_FIRST_COLLECTIVE] = { HANDLED_OPS(AS_ROW) };
    access_announce(machine, warp);
    if (machine->is_stopped)
        return;
    warp->paths.pc = (uint32_t)(instr - machine->instrs) + 1;
    (instr->op < OP_FIRST_COLLECTIVE ? handlers[instr->op] : exec_collective)(machine, warp, instr);
}

/* Ends a segment. Returns where the path goes on, or NO_PC if it has split or stopped. */
INNER uint32_t step_control(Machine *machine, Warp *warp, const Instr *instr, uint32_t mask)
{
    const uint32_t taken = instr->op == OP_BRANCH ? lanes_true(&warp->reg[instr->a]) & mask : mask;
    access_announce(machine, warp);
    warp->fuel -= instr->cost;
    NOTIFY(machine, segment, warp, instr, taken);
    if (G_UNLIKELY(machine->is_stopped))
        return NO_PC;
    if (G_UNLIKELY(instr->op == OP_EXIT))
        paths_exit(&warp->paths);
    else if (G_UNLIKELY(warp->unset[instr->a] & mask))
        unwritten_use(machine, warp, instr, instr->a, mask, "decides a branch");
    else if (taken == mask || taken == 0)
        return taken ? instr->target : instr->other;
    else
        paths_split(&warp->paths, taken, instr->target, instr->other, instr->join);
    return NO_PC;
}

/* Runs the path until it waits, splits or exits. False if the warp's turn is over. */
INNER bool run_path(Machine *machine, Warp *warp, bool announces)
{
    Paths *paths = &warp->paths;
    const uint32_t mask = paths->mask;
    /* Lanes that have exited need none of their registers. */
    const uint32_t lasting = mask | ~paths->live;
    const Instr *instr = &machine->instrs[paths->pc];
    for (;;) {
        const uint32_t writable = lasting | -(uint32_t)instr->is_temporary;
        uint32_t next = NO_PC;
        if (announces) {
            access_announce(machine, warp);
            NOTIFY(machine, instruction, warp, instr);
        }
        switch (instr->op) {
        case OP_ALU:
            step_arithmetic(machine, warp, instr++, mask, writable);
            continue;
        case OP_MOVE:
            move_slot(warp, instr->d, instr->a, writable);
            if (instr->words == 2)
                move_slot(warp, instr->d + 1, instr->a + 1, writable);
            instr++;
            continue;
        case OP_SELECT:
            step_select(machine, warp, instr++, mask, writable);
            continue;
        case OP_EXTRACT:
        case OP_INSERT:
            step_field(machine, warp, instr++, mask);
            continue;
        case OP_LOAD:
            if (access_warp(machine, warp, instr, &machine->accesses[instr->detail], true, mask,
                            writable)) {
                instr++;
                continue;
            }
            break;
        case OP_STORE:
            if (access_warp(machine, warp, instr, &machine->accesses[instr->detail], false, mask,
                            mask)) {
                instr++;
                continue;
            }
            break;
        case OP_JUMP:
        case OP_BRANCH:
        case OP_EXIT:
            next = step_control(machine, warp, instr, mask);
            break;
        default:
            if (instr->op == OP_SHUFFLE && shuffle_whole_warp(warp, instr, mask)) {
                instr++;
                continue;
            }
            handle(machine, warp, instr);
            if (machine->is_stopped || warp->is_preempted || !paths->mask)
                return !machine->is_stopped && !warp->is_preempted;
            instr = &machine->instrs[paths->pc];
            continue;
        }
        if (next == NO_PC)
            return !machine->is_stopped;
        const Instr *from = instr;
        instr = &machine->instrs[next];
        paths->pc = next;
        if (instr <= from)
            warp->loop_line = from->line;
        if (next == paths->join_pc) {
            paths_park(paths, PATH_AT_JOIN);
            return true;
        }
        if (G_UNLIKELY(warp->fuel < warp->turn_end) && instr <= from) {
            paths_yield(paths);
            return false;
        }
    }
}

/* The loop is built twice, so that the usual one pays nothing for the other. */
static __attribute__((noinline)) bool run_announced_path(Machine *machine, Warp *warp)
{
    return run_path(machine, warp, true);
}

static void step_warp(Machine *machine, Warp *warp)
{
    /* A loop whose every backward branch splits or joins must still come to the end of its turn.
     * A path that was preempted goes on first, as it has values in the slots that paths share. */
    while ((warp->paths.mask || paths_pick(&warp->paths)) &&
           (G_UNLIKELY(machine->announces_instructions) ? run_announced_path(machine, warp)
                                                        : run_path(machine, warp, false)) &&
           warp->fuel > -TURN_FUEL)
        continue;
}

static bool access_for_handler(Machine *machine, Warp *warp, const Instr *instr,
                               const Access *access, uint32_t mask)
{
    const bool goes_on =
        access_warp(machine, warp, instr, access, access->kind == ACCESS_READ, mask, mask);
    access_announce(machine, warp);
    return goes_on && !machine->is_stopped;
}

const MachineCore ISA_NAME(machine_core) = { step_warp, access_for_handler };
