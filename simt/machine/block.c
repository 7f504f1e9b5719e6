/* Runs a block: gives its warps their turns, and pays for them out of the run's budget.
 *
 * A warp keeps its turn until it waits at a barrier, has run TURN_FUEL instructions, or is seen to
 * spin on memory that only another thread can change. */
#include "simt/machine/exec.h"

#include <inttypes.h>
#include <stdatomic.h>

/* Starting a warp costs this much, so that a huge grid of empty threads runs out too. */
enum { WARP_START_COST = 8 };

/* A turn spent waiting costs this much, so that a deadlock runs out soon. */
enum { IDLE_TURN_COST = 1024 };

void warp_poll(Warp *warp, const Instr *instr, uint32_t weight)
{
    warp->poll = instr;
    warp->n_polls += weight;
    if (warp->n_polls >= POLLS_PER_TURN)
        warp->turn_end = INT64_MAX;
}

/* Reports a warp that keeps looking at memory which nobody changes. False if it does not. */
static bool report_stalled(Machine *machine, const Warp *warp, const char *who)
{
    if (!warp->poll || machine->progress != machine->progress_when_paid)
        return false;
    if (warp->poll->op == OP_MBARRIER)
        machine_fault(machine, VERDICT_BARRIER_DIVERGENCE, warp->poll->line,
                      "Initialise the barrier with the number of threads that arrive at it, and "
                      "see that they all do.",
                      "%s waits at a barrier that never completes.", who);
    else
        machine_fault(machine, VERDICT_LIMIT_EXCEEDED, warp->poll->line,
                      "Release the lock, or raise the flag, on every path. A block cannot wait for "
                      "a later one, which may not have started.",
                      "The run used up its instructions while %s waited for a lock or flag that "
                      "nothing changes.",
                      who);
    return true;
}

static void report_exhausted(Machine *machine, const Warp *warp)
{
    const uint32_t lanes = warp->paths.live ? warp->paths.live : warp->present;
    const uint32_t ready = paths_lanes(&warp->paths, PATH_READY);
    g_autofree char *who = machine_describe_lane(machine, warp, first_lane(ready ? ready : lanes));
    const uint64_t budget = machine->run->options.max_instructions;
    /* On one core the parallel pass always runs out at the same place, so it may report that
     * itself, which saves running the whole budget again. */
    machine->is_serial |= machine->is_alone;
    machine->launch->ran_out = !machine->is_serial;
    if (report_stalled(machine, warp, who))
        return;
    if (machine->block > 0 && machine->block_cost < budget / 8)
        machine_fault(machine, VERDICT_LIMIT_EXCEEDED, machine->launch->step.line,
                      "Check that the grid is no larger than the problem needs, and that threads "
                      "do not repeat each other's work.",
                      "The run used up its %" PRIu64 " warp instructions after %" PRIu64
                      " of this launch's %" PRIu64 " blocks.",
                      budget, machine->block, machine->launch->n_blocks);
    else
        machine_fault(
            machine, VERDICT_LIMIT_EXCEEDED,
            warp->loop_line ? warp->loop_line : machine->launch->step.line,
            machine->block > 0 ? "Earlier blocks did finish. Check that threads do not repeat each "
                                 "other's work, and that the loop ends in every block."
                               : "Look for a loop that never ends: does its counter move, towards "
                                 "its bound, in every thread?",
            "The run used up its %" PRIu64 " warp instructions while %s was still looping here.",
            budget, who);
}

static void pay(Machine *machine, const Warp *warp)
{
    const gint *cancel = machine->run->options.cancel;
    const int64_t due = MAX(machine->unpaid, 0);
    const int64_t left = atomic_fetch_sub(&machine->run->fuel, due) - due;
    machine->block_cost += (uint64_t)due;
    machine->unpaid = 0;
    if (cancel && g_atomic_int_get(cancel))
        machine_fault(machine, VERDICT_LIMIT_EXCEEDED, 0, NULL, "The run was cancelled.");
    else if (left < 0 && !machine->is_stopped)
        report_exhausted(machine, warp);
    machine->progress_when_paid = machine->progress;
    machine->is_stopped |= !machine->is_serial && machine->launch->is_abandoned;
}

/* With no path ready, finds what lets the warp go on. Lanes at a join are let go before anything
 * is reported, since they may be about to exit or to arrive. */
static void unblock(Machine *machine, Warp *warp)
{
    Paths *paths = &warp->paths;
    if (!collective_complete(machine, warp) && !paths_lanes(paths, PATH_READY) &&
        !paths_release_join(paths))
        collective_report_stuck(machine, warp);
}

/* A path that spins while nothing changes may be waiting for lanes of its own warp. */
static void end_turn(Machine *machine, Warp *warp)
{
    if (warp->n_polls >= POLLS_PER_TURN && warp->progress_seen == machine->progress) {
        warp->fuel -= IDLE_TURN_COST;
        if (!collective_complete(machine, warp))
            paths_release_join(&warp->paths);
    }
    warp->progress_seen = machine->progress;
}

void machine_run_turn(Machine *machine, Warp *warp, uint32_t length)
{
    const uint32_t bit = 1U << warp->index;
    warp->fuel = TURN_FUEL;
    warp->turn_end = TURN_FUEL - length;
    warp->n_polls = 0;
    warp->poll = NULL;
    while (!machine->is_stopped) {
        machine->core->step(machine, warp);
        if (machine->is_stopped || !warp->paths.live)
            break;
        if (warp->fuel < warp->turn_end && paths_lanes(&warp->paths, PATH_READY)) {
            end_turn(machine, warp);
            break;
        }
        if (paths_lanes(&warp->paths, PATH_AT_BARRIER) == warp->paths.live) {
            barrier_arrive(machine, warp);
            break;
        }
        unblock(machine, warp);
    }
    warp->clock = warp_clock(warp);
    machine->unpaid +=
        TURN_FUEL - warp->fuel + (machine->launch->is_traced ? 0 : machine->surcharge);
    machine->surcharge = 0;
    if (!warp->paths.live && !machine->is_stopped) {
        machine->live_warps &= ~bit;
        barrier_recheck(machine);
    }
    if (machine->unpaid >= TURN_FUEL)
        pay(machine, warp);
}

void machine_run_block(Machine *machine, uint64_t block)
{
    machine_enter_block(machine, block);
    machine->unpaid += WARP_START_COST * machine->launch->n_warps + machine->shared_bytes / 256;
    machine->unpaid -= (int64_t)machine->launch->warp_allowance * machine->launch->n_warps;
    while (machine->live_warps && !machine->is_stopped) {
        const uint32_t ready = machine->live_warps & ~machine->blocked_warps;
        if (!ready)
            barrier_report_stuck(machine);
        EACH_ACTIVE_LANE (w, ready)
            if (!machine->is_stopped)
                machine_run_turn(machine, &machine->warps[w], TURN_FUEL);
    }
    for (uint32_t w = 0; w < machine->launch->n_warps; w++)
        async_complete(machine, &machine->warps[w], UINT32_MAX);
    pay(machine, &machine->warps[0]);
    if (machine->is_doomed)
        machine->is_stopped = machine->run->is_stopped = true;
}
