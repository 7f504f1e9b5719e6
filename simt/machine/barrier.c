/* Block barriers: __syncthreads and its relatives. Threads that have exited count as arrived. */
#include "simt/checks/unwritten.h"
#include "simt/machine/exec.h"

static const char *const same_barrier =
    "Every thread of the block that has not exited must reach the same __syncthreads(), the same "
    "number of times. Move it out of the branch, or give the loop a bound that all threads share.";

void exec_barrier(Machine *machine, Warp *warp, const Instr *instr)
{
    machine_announce(machine, warp, instr, (SimtEvent){ .kind = SIMT_EVENT_BARRIER });
    const Slot operands[] = { instr->a, instr->b, instr->c };
    for (size_t i = 0; i < G_N_ELEMENTS(operands); i++)
        if (unwritten_use(machine, warp, instr, operands[i], warp->paths.mask,
                          "is given to a barrier"))
            return;
    warp->paths.pc--;
    paths_park(&warp->paths, PATH_AT_BARRIER);
}

void barrier_report_mismatch(Machine *machine, const Warp *a, const Path *at_a, const Warp *b,
                             const Path *at_b)
{
    if (machine_needs_care(machine) && !machine->is_doomed) {
        const uint32_t line = machine->instrs[at_a->pc].line;
        const uint32_t other = machine->instrs[at_b->pc].line;
        g_autofree char *first = machine_describe_lane(machine, a, first_lane(at_a->mask));
        g_autofree char *second = machine_describe_lane(machine, b, first_lane(at_b->mask));
        const bool both_barriers = at_a->state == PATH_AT_BARRIER && at_b->state == PATH_AT_BARRIER;
        run_report(machine->run, VERDICT_BARRIER_DIVERGENCE, SEVERITY_ERROR, line,
                   other == line ? 0 : other,
                   both_barriers
                       ? same_barrier
                       : "Every lane that the mask names must make the same warp-wide call. Move "
                         "the call out of the branch, or name only the lanes that take it.",
                   "On line %u, %s waits for %s, which has gone another way and waits on line %u.",
                   line, first, second, other);
    }
    machine->is_stopped = true;
    machine->is_doomed = machine->is_careful;
}

static const Warp *first_waiting(const Machine *machine, const Barrier *barrier)
{
    return &machine->warps[first_lane(barrier->waiting)];
}

void barrier_report_stuck(Machine *machine)
{
    const Barrier *stuck[BARRIER_COUNT_LIMIT] = { NULL };
    uint32_t count = 0;
    for (uint32_t b = 0; b < BARRIER_COUNT_LIMIT; b++)
        if (machine->barriers[b].waiting)
            stuck[count++] = &machine->barriers[b];
    g_assert(count > 0);
    const Warp *warp = first_waiting(machine, stuck[0]);
    const Warp *other = first_waiting(machine, stuck[count - 1]);
    if (machine->is_doomed || (count > 1 && stuck[0]->site->line != stuck[count - 1]->site->line)) {
        barrier_report_mismatch(machine, warp, warp->paths.waiting, other, other->paths.waiting);
        return;
    }
    g_autofree char *who = machine_describe_lane(machine, warp, first_lane(warp->paths.live));
    machine_fault(machine, VERDICT_BARRIER_DIVERGENCE, stuck[0]->site->line,
                  "Make the barrier's thread count equal the threads that reach it.",
                  "%s waits at barrier number %u for %u threads, but only %u ever arrive.", who,
                  (unsigned)(stuck[0] - machine->barriers),
                  stuck[0]->expected ? stuck[0]->expected * WARP_SIZE : machine->launch->n_threads,
                  lane_count(stuck[0]->arrived) * WARP_SIZE);
}

static void release(Warp *warp, const Instr *instrs, const Barrier *barrier)
{
    for (uint32_t i = 0; i < warp->paths.n_waiting; i++) {
        const Instr *instr = &instrs[warp->paths.waiting[i].pc];
        const BarrierMode mode = instr->flags & MODE;
        const bool is_true =
            mode == BARRIER_AND ? barrier->n_true == barrier->n_threads : barrier->n_true > 0;
        const uint32_t result = mode == BARRIER_COUNT ? barrier->n_true : -(uint32_t)is_true;
        EACH_ACTIVE_LANE (l, mode >= BARRIER_COUNT ? warp->paths.waiting[i].mask : 0)
            warp_put(warp, instr->d, 1, l, result);
    }
    paths_resume(&warp->paths, warp->paths.live);
}

static void complete_if_full(Machine *machine, Barrier *barrier)
{
    const bool has_everyone = (barrier->arrived & machine->live_warps) == machine->live_warps;
    if (!barrier->arrived ||
        (barrier->expected ? lane_count(barrier->arrived) < barrier->expected : !has_everyone))
        return;
    if (barrier->waiting == machine->live_warps && !barrier->expected) {
        if (machine->is_careful)
            order_block_barrier(machine);
        else
            screen_barrier(&machine->screen);
    }
    EACH_ACTIVE_LANE (w, barrier->waiting) {
        known_join(&machine->warps[w].order.known, barrier->known);
        release(&machine->warps[w], machine->instrs, barrier);
    }
    machine->blocked_warps &= ~barrier->waiting;
    machine->progress++;
    known_clear(&barrier->known);
    *barrier = (Barrier){ 0 };
}

void barrier_recheck(Machine *machine)
{
    for (uint32_t b = 0; b < BARRIER_COUNT_LIMIT && machine->blocked_warps; b++)
        complete_if_full(machine, &machine->barriers[b]);
}

/* A barrier with a thread count may be reached from several places; one without may not. */
static bool check_same_site(Machine *machine, const Warp *warp, const Barrier *barrier)
{
    const Path *mine = &warp->paths.waiting[0];
    const Instr *instr = &machine->instrs[mine->pc];
    if (instr->flags & HAS_COUNT)
        return true;
    if (warp->paths.n_waiting > 1) {
        const bool is_later = mine->pc > warp->paths.waiting[1].pc;
        barrier_report_mismatch(machine, warp, &mine[is_later], warp, &mine[!is_later]);
    } else if (barrier->waiting && barrier->site != instr && !(barrier->site->flags & HAS_COUNT)) {
        const Warp *other = first_waiting(machine, barrier);
        barrier_report_mismatch(machine, other, other->paths.waiting, warp, mine);
    }
    return !machine->is_stopped;
}

static void count_votes(const Machine *machine, const Warp *warp, Barrier *barrier)
{
    for (uint32_t i = 0; i < warp->paths.n_waiting; i++) {
        const Instr *instr = &machine->instrs[warp->paths.waiting[i].pc];
        EACH_ACTIVE_LANE (l, (instr->flags & MODE) >= BARRIER_COUNT ? warp->paths.waiting[i].mask
                                                                    : 0) {
            barrier->n_threads++;
            barrier->n_true +=
                (warp->reg[instr->c].lane[l] != 0) != ((instr->flags & NEGATED) != 0);
        }
    }
}

void barrier_arrive(Machine *machine, Warp *warp)
{
    paths_merge(&warp->paths, PATH_AT_BARRIER);
    const Instr *instr = &machine->instrs[warp->paths.waiting[0].pc];
    const uint32_t lane = first_lane(warp->paths.waiting[0].mask);
    const uint32_t expected = (warp->reg[instr->b].lane[lane] + WARP_SIZE - 1) / WARP_SIZE;
    const bool waits = (instr->flags & MODE) != BARRIER_ARRIVE;
    Barrier *barrier = &machine->barriers[warp->reg[instr->a].lane[lane] % BARRIER_COUNT_LIMIT];
    if (!check_same_site(machine, warp, barrier))
        return;
    barrier->expected = expected == machine->launch->n_warps ? 0 : expected;
    if (instr->flags & HAS_COUNT) {
        if (!machine_needs_care(machine))
            return;
        order_release(machine, warp, warp->paths.live, &barrier->known);
    }
    count_votes(machine, warp, barrier);
    barrier->site = instr;
    barrier->arrived |= 1U << warp->index;
    if (waits) {
        barrier->waiting |= 1U << warp->index;
        machine->blocked_warps |= 1U << warp->index;
    } else {
        paths_resume(&warp->paths, warp->paths.live);
    }
    complete_if_full(machine, barrier);
}
