/* Runs a block: gives its warps their turns, and pays for them out of the run's budget.
 *
 * A warp keeps its turn until it waits at a barrier, has run TURN_FUEL instructions, or is seen to
 * spin on memory that only another thread can change. A block that spins on global memory makes way
 * for other blocks. Some schedules also end a turn at every atomic and every poll. */
#include "simt/machine/exec.h"

#include "simt/address.h"

#include <inttypes.h>
#include <stdatomic.h>

/* Starting a warp costs this much, so that a huge grid of empty threads runs out too. */
enum { WARP_START_COST = 8 };

enum {
    /* After this many turns of spinning while nothing changes, each one costs IDLE_TURN_COST, so
     * that a deadlock runs out soon. */
    FREE_IDLE_TURNS = 4,
    IDLE_TURN_COST = 1024,
    GLOBAL_POLLS_TO_WAIT = 2048,
    /* A native run has no budget to run out of, so it gives up on a warp after this many. */
    HOPELESS_IDLE_TURNS = 50000,
};

/* A warp spins if it comes back to a poll that it has made, with nothing changed since. Its loop
 * may hold any number of polls, so the one that is remembered moves on at doubling intervals. */
void machine_poll(Machine *machine, Warp *warp, const Instr *instr, uint64_t address)
{
    PollMark *mark = &warp->mark;
    const bool is_fresh = !warp->poll || machine->progress != mark->progress;
    warp->is_spinning = !is_fresh && instr == mark->instr && address == mark->address;
    if (is_fresh)
        *mark = (PollMark){ instr, address, machine->progress, 1 };
    else if (!warp->is_spinning && lane_count(++mark->count) == 1)
        *mark = (PollMark){ instr, address, machine->progress, mark->count };
    warp->poll = instr;
    warp->n_polls += warp->is_spinning || instr->op == OP_MBARRIER ? POLLS_PER_TURN : 1;
    if (warp->n_polls >= POLLS_PER_TURN)
        warp->turn_end = INT64_MAX;
    if (address_region(address) == REGION_MEMORY)
        machine->n_global_polls += warp->is_spinning ? GLOBAL_POLLS_TO_WAIT : 1;
}

static bool interleaves(const Machine *machine)
{
    return machine->launch->schedule >= SCHEDULE_INTERLEAVED && machine->is_serial;
}

void machine_preempt(const Machine *machine, Warp *warp)
{
    warp->is_preempted = interleaves(machine);
}

/* Reports a warp that keeps looking at memory which nobody changes. False if it does not. */
static bool report_stalled(Machine *machine, const Warp *warp, const char *who)
{
    const Launch *launch = machine->launch;
    if (!warp->n_polls || (!launch->n_waiting && machine->progress != machine->progress_when_paid))
        return false;
    machine->run->is_deadlocked = machine->is_serial && warp->n_idle_turns > FREE_IDLE_TURNS;
    if (warp->poll->op == OP_MBARRIER)
        machine_fault(machine, VERDICT_BARRIER_DIVERGENCE, warp->poll->line,
                      "Initialise the barrier with the number of threads that arrive at it, and "
                      "see that they all do.",
                      "%s waits at a barrier that never completes.", who);
    else if (launch->n_waiting)
        machine_fault(machine, VERDICT_LIMIT_EXCEEDED, warp->poll->line,
                      "A block that waits keeps its place on an SM. If blocks wait for each other, "
                      "launch no more than fit at once and loop over the rest of the work, or "
                      "split it into two launches. If this is a lock, release it on every path.",
                      "%s waits here for ever. %u waiting blocks fill the %s, so the rest of the "
                      "launch's %" PRIu64 " can never start.",
                      who, launch->n_waiting, machine->run->options.device.name, launch->n_blocks);
    else
        machine_fault(machine, VERDICT_LIMIT_EXCEEDED, warp->poll->line,
                      "Release the lock, raise the flag or reach the barrier on every path, and "
                      "check the value that is waited for.",
                      machine->run->native
                          ? "%s waits here for ever, for a lock or flag that nothing changes."
                          : "The run used up its instructions while %s waited for a lock or flag "
                            "that nothing changes.",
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
        machine_fault(machine, VERDICT_LIMIT_EXCEEDED, machine->launch->step.line, NULL,
                      "The run used up its %" PRIu64 " warp instructions after %" PRIu64
                      " of this launch's %" PRIu64 " blocks.",
                      budget, machine->block, machine->launch->n_blocks);
    else
        machine_fault(
            machine, VERDICT_LIMIT_EXCEEDED,
            warp->loop_line ? warp->loop_line : machine->launch->step.line,
            machine->block > 0
                ? "Earlier blocks did finish."
                : "This loop never ends in some thread, or runs far longer than the problem needs.",
            "The run used up its %" PRIu64 " warp instructions while %s was still looping here.",
            budget, who);
}

static bool is_hopeless(const Machine *machine, const Warp *warp)
{
    return machine->run->native && warp->n_polls && warp->n_idle_turns > HOPELESS_IDLE_TURNS &&
           machine->progress == machine->progress_when_paid;
}

static void pay(Machine *machine, const Warp *warp)
{
    const gint *cancel = machine->run->options.cancel;
    const int64_t due = MAX(machine->unpaid, 0);
    const int64_t left = atomic_fetch_sub(&machine->run->fuel, due) - due;
    machine->block_cost += (uint64_t)due;
    machine->unpaid -= due;
    if (cancel && g_atomic_int_get(cancel))
        machine_fault(machine, VERDICT_LIMIT_EXCEEDED, 0, NULL, SIMT_CANCELLED);
    else if (!machine->is_stopped && (left < 0 || is_hopeless(machine, warp)))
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

/* A path that spins while nothing changes may be waiting for lanes of its own warp. Returns true
 * if it has let some go on, and the turn with them. */
static bool free_other_lanes(Machine *machine, Warp *warp)
{
    const bool is_idle = warp->n_polls >= POLLS_PER_TURN &&
                         (warp->is_spinning || warp->progress_seen == machine->progress);
    warp->n_idle_turns =
        is_idle && warp->progress_seen == machine->progress ? warp->n_idle_turns + 1 : 0;
    warp->progress_seen = machine->progress;
    if (warp->n_idle_turns > FREE_IDLE_TURNS && warp->is_spinning)
        warp->fuel -= IDLE_TURN_COST;
    if (!is_idle || !(collective_complete(machine, warp) || paths_release_join(&warp->paths)))
        return false;
    warp->turn_end = warp->n_polls = 0;
    machine->n_global_polls %= GLOBAL_POLLS_TO_WAIT;
    return warp->fuel > 0;
}

void machine_run_turn(Machine *machine, Warp *warp, uint32_t length)
{
    const uint32_t bit = 1U << warp->index;
    warp->fuel = TURN_FUEL;
    if (!warp->is_preempted) {
        warp->turn_end = TURN_FUEL - length;
        warp->n_polls = 0;
    }
    warp->is_preempted = false;
    while (!machine->is_stopped) {
        machine->core->step(machine, warp);
        if (machine->is_stopped || !warp->paths.live || warp->is_preempted)
            break;
        if (warp->fuel < warp->turn_end && paths_lanes(&warp->paths, PATH_READY)) {
            if (free_other_lanes(machine, warp))
                continue;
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

void machine_start_block(Machine *machine, uint64_t block)
{
    machine_enter_block(machine, block);
    atomic_fetch_add_explicit(&machine->run->n_blocks_started, 1, memory_order_relaxed);
    machine->unpaid = WARP_START_COST * machine->launch->n_warps + machine->shared_bytes / 256;
    machine->unpaid -= (int64_t)machine->launch->warp_allowance * machine->launch->n_warps;
    machine->n_global_polls = 0;
    machine->shuffle = (uint32_t)block;
}

/* Gives a turn to each warp that can run, in the schedule's order. Returns one that polled. */
static const Warp *run_round(Machine *machine)
{
    const SimtSchedule schedule = machine->launch->schedule;
    const Warp *polling = machine->warps;
    uint32_t ready = machine->live_warps & ~machine->blocked_warps;
    if (!ready)
        barrier_report_stuck(machine);
    if (schedule == SCHEDULE_SHUFFLED)
        ready &= schedule_next(&machine->shuffle);
    while (ready && !machine->is_stopped) {
        const uint32_t w =
            schedule == SCHEDULE_REVERSED ? 31 - (uint32_t)__builtin_clz(ready) : first_lane(ready);
        ready &= ~(1U << w);
        machine_run_turn(machine, &machine->warps[w], TURN_FUEL);
        polling = machine->warps[w].n_polls ? &machine->warps[w] : polling;
    }
    return polling;
}

BlockState machine_run(Machine *machine)
{
    while (machine->live_warps && !machine->is_stopped) {
        const Warp *polling = run_round(machine);
        if (!machine->live_warps || machine->is_stopped)
            break;
        if (machine->n_global_polls >= GLOBAL_POLLS_TO_WAIT) {
            machine->n_global_polls = 0;
            if (polling->n_polls)
                pay(machine, polling);
            if (machine->is_doomed || machine->is_stopped)
                break;
            return BLOCK_WAITS;
        }
        if (interleaves(machine))
            return BLOCK_YIELDS;
    }
    for (uint32_t w = 0; w < machine->launch->n_warps; w++)
        async_complete(machine, &machine->warps[w], UINT32_MAX);
    pay(machine, &machine->warps[0]);
    if (machine->is_doomed)
        machine->is_stopped = machine->run->is_stopped = true;
    return BLOCK_FINISHED;
}
