/* Reports threads that jump over a __syncthreads() and go on with the kernel.
 *
 * A barrier does not wait for threads that have exited, so the machine lets it complete once those
 * that skipped it have run to their end. CUDA allows that only of threads that return. The decoder
 * has marked the jumps that skip a barrier; see simt/decode/ordering.c. */
#include "simt/observers/observers.h"

#include <string.h>

typedef struct {
    uint32_t lanes, line;
} Skippers;

typedef struct {
    Observer observer;
    uint64_t skipped;                /* the barriers that anyone has skipped since the last one */
    Skippers (*skippers)[MAX_WARPS]; /* by barrier and warp */
} Skips;

static void forget(Observer *observer)
{
    Skips *skips = (Skips *)observer;
    for (; skips->skipped; skips->skipped &= skips->skipped - 1)
        memset(skips->skippers[__builtin_ctzll(skips->skipped)], 0, sizeof *skips->skippers);
}

static void note(Skips *skips, const Warp *warp, uint64_t barriers, uint32_t lanes, uint32_t line)
{
    for (; barriers && lanes; barriers &= barriers - 1) {
        Skippers *skippers = &skips->skippers[__builtin_ctzll(barriers)][warp->index];
        skippers->line = skippers->lanes ? skippers->line : line;
        skippers->lanes |= lanes;
        skips->skipped |= barriers & -barriers;
    }
}

static void on_segment(Observer *observer, const Warp *warp, const Instr *end, uint32_t taken)
{
    const uint64_t *barriers = observer->machine->code->skips[end->detail];
    if (G_UNLIKELY(barriers[0] | barriers[1])) {
        note((Skips *)observer, warp, barriers[0], taken, end->line);
        note((Skips *)observer, warp, barriers[1], warp->paths.mask & ~taken, end->line);
    }
}

static void report(Machine *machine, const Instr *barrier, uint32_t waiter, uint32_t skipper,
                   uint32_t skip_line)
{
    if (!machine_require_serial(machine) || machine->is_doomed)
        return;
    g_autofree char *waiting = machine_describe_thread(machine, waiter);
    g_autofree char *skipping = machine_describe_thread(machine, skipper);
    run_report(machine->run, VERDICT_BARRIER_DIVERGENCE, SEVERITY_ERROR, barrier->line,
               skip_line == barrier->line ? 0 : skip_line,
               "Every thread of the block that has not returned must reach the same "
               "__syncthreads(), the same number of times. Move it out of the branch, or give the "
               "loop a bound that all threads share.",
               "On line %u, %s waits at a barrier that %s skips on line %u, to go on with the rest "
               "of the kernel.",
               barrier->line, waiting, skipping, skip_line);
    machine->is_stopped = machine->is_doomed = true;
}

/* It is no fault if the threads that wait have skipped it too, on an earlier trip. */
static void on_barrier(Observer *observer, const Barrier *barrier)
{
    const Skips *skips = (Skips *)observer;
    Machine *machine = observer->machine;
    const uint32_t number = barrier->site->detail;
    if (barrier->site->flags & HAS_COUNT && barrier->expected)
        return;
    const Warp *waiter = NULL;
    const Warp *skipper = NULL;
    if (number != NO_PC && skips->skipped >> number & 1) {
        const Skippers *skippers = skips->skippers[number];
        for (uint32_t w = machine->launch->n_warps; w-- > 0;) {
            waiter =
                machine->warps[w].paths.live & ~skippers[w].lanes ? &machine->warps[w] : waiter;
            skipper = skippers[w].lanes ? &machine->warps[w] : skipper;
        }
        if (waiter && skipper)
            report(machine, barrier->site,
                   machine_thread(machine, waiter,
                                  first_lane(waiter->paths.live & ~skippers[waiter->index].lanes)),
                   machine_thread(machine, skipper, first_lane(skippers[skipper->index].lanes)),
                   skippers[skipper->index].line);
    }
    forget(observer);
}

static void finish(Observer *observer)
{
    g_free(((Skips *)observer)->skippers);
}

void skips_attach(Machine *machine)
{
    static const ObserverOps ops = {
        .block_start = forget,
        .segment = on_segment,
        .barrier_release = on_barrier,
        .finish = finish,
    };
    if (machine->code->n_barriers == 0)
        return;
    Skips *skips = machine_attach(machine, &ops, sizeof *skips);
    skips->skippers = g_malloc0_n(machine->code->n_barriers, sizeof *skips->skippers);
}
