#include "simt/checks/race_report.h"

#include "simt/checks/race.h"

static const char *verb(const Touch *touch)
{
    if (!(touch->kind & TOUCH_WRITE))
        return "reads";
    return touch->kind & TOUCH_ATOMIC ? "atomically updates" : "writes";
}

static bool has_op_between(const Machine *machine, Opcode op, uint32_t first_line,
                           uint32_t last_line)
{
    for (guint pc = 0; pc < machine->code->instrs->len; pc++)
        if (machine->instrs[pc].op == op && machine->instrs[pc].line > first_line &&
            machine->instrs[pc].line < last_line)
            return true;
    return false;
}

static const char *advice_for(const RaceSite *site, const Touch *earlier, const Touch *later)
{
    const uint32_t block_threads = site->machine->launch->n_warps * WARP_SIZE;
    const bool is_across_blocks = earlier->thread / block_threads != later->thread / block_threads;
    const Touch *write = earlier->kind & TOUCH_WRITE ? earlier : later;
    const Touch *other = write == earlier ? later : earlier;
    if (earlier->kind & TOUCH_PENDING)
        return "Wait for the copy first. A wait covers only the copies of the thread that waits, "
               "so a __syncthreads() must follow it before other threads use the data.";
    if (is_across_blocks && has_op_between(site->machine, OP_ATOMIC, write->line, other->line))
        return "An atomic alone does not make earlier writes visible to another block. Call "
               "__threadfence() between those writes and the atomic.";
    if (is_across_blocks)
        return "Blocks run in no fixed order, and __syncthreads() does not reach across them. Give "
               "each element to one thread, add with atomicAdd, or split the work into two "
               "launches.";
    if ((earlier->kind | later->kind) & TOUCH_ATOMIC && earlier->line != later->line)
        return "Atomics are safe only against other atomics. Put a __syncthreads() between "
               "clearing and adding, and between adding and reading.";
    if (other->kind & TOUCH_WRITE)
        return "Two threads have the same index: check that it depends on every direction of "
               "threadIdx. If they are meant to add into one place, use atomicAdd or a reduction.";
    if (earlier->line == later->line && earlier->thread / WARP_SIZE == later->thread / WARP_SIZE)
        return "Even lanes of one warp do not move in lockstep, volatile or not, though older "
               "books rely on it. Read into a variable, wait at __syncthreads() (__syncwarp() if "
               "only one warp takes part), and then write. If threads add into one place, use "
               "atomicAdd or a reduction.";
    if (earlier->line == later->line)
        return "Read into a variable, wait at __syncthreads(), and then write. If threads add into "
               "one place, use atomicAdd or a reduction.";
    if (has_op_between(site->machine, OP_BARRIER, write->line, other->line))
        return "A thread that is a trip ahead overwrites data that another still needs. Put a "
               "__syncthreads() after the reads, at the end of the loop.";
    return "Put a __syncthreads() between the two lines, where every thread of the block reaches "
           "it. Even lanes of one warp need __syncwarp(): they do not move in lockstep.";
}

void race_report(const RaceSite *site, const Touch *earlier, const Touch *later)
{
    SimtRun *run = site->machine->run;
    /* Whichever comes first, everyone sees the same value. */
    const bool is_harmless =
        !(earlier->kind & TOUCH_PENDING) &&
        (later->kind & TOUCH_WRITE ? later->kind : earlier->kind) & TOUCH_NO_CHANGE;
    const Severity severity = is_harmless ? SEVERITY_WARNING : SEVERITY_ERROR;
    if (run_has_reported(run, VERDICT_RACE, severity, later->line, earlier->line) ||
        (is_harmless && !(earlier->kind & later->kind & TOUCH_WRITE)))
        return;
    g_autofree char *element =
        array_describe_element(site->array, site->offset, site->element_size);
    g_autofree char *first = machine_describe_thread(site->machine, earlier->thread);
    g_autofree char *second = machine_describe_thread(site->machine, later->thread);
    if (earlier->time < site->machine->launch->start_time)
        run_report(run, VERDICT_RACE, severity, later->line, earlier->line,
                   "Put both launches on one stream, or make the second wait with cudaEventRecord "
                   "and cudaStreamWaitEvent.",
                   "On line %u, %s %s %s, which a launch on another stream %s on line %u. Nothing "
                   "orders the two streams, so either may come first.",
                   (unsigned)later->line, second, verb(later), element, verb(earlier),
                   (unsigned)earlier->line);
    else if (is_harmless)
        run_report(run, VERDICT_RACE, severity, later->line, earlier->line,
                   "The result is the same in either order, but one thread would do.",
                   "Both %s (line %u) and %s (line %u) write the same value to %s.", first,
                   (unsigned)earlier->line, second, (unsigned)later->line, element);
    else if (earlier->kind & TOUCH_PENDING)
        run_report(run, VERDICT_RACE, severity, later->line, earlier->line,
                   advice_for(site, earlier, later),
                   "On line %u, %s %s %s while the asynchronous copy that %s started on line %u "
                   "may still be writing it.",
                   (unsigned)later->line, second, verb(later), element, first,
                   (unsigned)earlier->line);
    else
        run_report(run, VERDICT_RACE, severity, later->line, earlier->line,
                   advice_for(site, earlier, later),
                   "On line %u, %s %s %s, which %s %s on line %u. Nothing orders the two, so "
                   "either may come first.",
                   (unsigned)later->line, second, verb(later), element, first, verb(earlier),
                   (unsigned)earlier->line);
}
