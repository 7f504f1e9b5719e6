#include "timing/explain.h"

/* A unit that is busy for this share of the time is what limits a launch. */
#define SATURATED 0.6

#define AS_NAME(id, key, name) { key, name },
TimingName timing_limiter_name(TimingLimiter limiter)
{
    static const TimingName names[] = { TIMING_UNITS(AS_NAME) TIMING_OTHER_LIMITERS(AS_NAME) };
    return names[limiter];
}

TimingName timing_stall_name(TimingStall stall)
{
    static const TimingName names[] = { TIMING_STALLS(AS_NAME) };
    return names[stall];
}

TimingName timing_step_name(TimingStepKind kind)
{
    static const TimingName names[] = {
        [TIMING_KERNEL] = { "launch", "a launch" },
        [TIMING_SET] = { "set", "a set" },
        [TIMING_COPY_ON_DEVICE] = { "copy_on_device", "a copy on the device" },
        [TIMING_COPY_TO_DEVICE] = { "copy_to_device", "a copy to the device" },
        [TIMING_COPY_TO_HOST] = { "copy_to_host", "a copy to the host" },
        [TIMING_ON_HOST] = { "on_host", "work on the host" },
    };
    return names[kind];
}

static uint32_t line_count(const LaunchStudy *study)
{
    return study->sample->values->code->n_lines;
}

static double line_cycles(const LineTally *line)
{
    double cycles = line->instructions;
    for (TimingStall stall = 0; stall < STALL_COUNT; stall++)
        cycles += line->stalls[stall];
    return cycles;
}

static LineTally sum_lines(const LaunchStudy *study, const Estimate *estimate)
{
    LineTally sum = { 0 };
    for (const LineTally *line = estimate->sm.lines; line < estimate->sm.lines + line_count(study);
         line++) {
        for (TimingStall stall = 0; stall < STALL_COUNT; stall++)
            sum.stalls[stall] += line->stalls[stall];
        sum.instructions += line->instructions;
        sum.l1_cycles += line->l1_cycles;
        sum.conflict_cycles += line->conflict_cycles;
        sum.atomic_cycles += line->atomic_cycles;
    }
    return sum;
}

/* The cycles for which each unit works for the simulated SM. */
static void find_unit_cycles(const SmResult *sm, double *cycles)
{
    const double *pipes = sm->pipe_cycles;
    cycles[TIMING_DRAM] = sm->dram_cycles;
    cycles[TIMING_L2] = sm->l2_cycles;
    cycles[TIMING_L1] = pipes[PIPE_MEMORY];
    cycles[TIMING_ATOMICS] = sm->atomic_cycles;
    cycles[TIMING_ISSUE] = sm->instructions / SCHEDULERS;
    cycles[TIMING_FP32] = (pipes[PIPE_FP32] + pipes[PIPE_HALF]) / SCHEDULERS;
    cycles[TIMING_INTEGER] = MAX(pipes[PIPE_LOGIC], pipes[PIPE_MULTIPLY]) / SCHEDULERS;
    cycles[TIMING_FP64] = pipes[PIPE_FP64] / SCHEDULERS;
    cycles[TIMING_SPECIAL] = pipes[PIPE_SPECIAL] / SCHEDULERS;
    cycles[TIMING_TENSOR] = pipes[PIPE_TENSOR] / SCHEDULERS;
}

/* A busy unit may be busy with something that need not be done at all. */
static TimingLimiter cause_of_busy(TimingLimiter unit, const SmResult *sm, const LineTally *sum)
{
    const double l1 = sm->pipe_cycles[PIPE_MEMORY];
    if (unit == TIMING_L1 && sum->conflict_cycles > l1 / 3)
        return TIMING_BANK_CONFLICTS;
    if (unit == TIMING_L1 && sm->constant_cycles > l1 / 2)
        return TIMING_CONSTANTS;
    if (unit == TIMING_L1 && sum->atomic_cycles - sm->atomic_cycles > l1 / 2)
        return TIMING_ATOMICS;
    if (unit == TIMING_L1 ? sm->local_l1_cycles > l1 / 2
                          : unit <= TIMING_L2 && sm->local_l2_cycles > sm->l2_cycles / 2)
        return TIMING_SPILLS;
    if (unit == TIMING_ISSUE && sm->pipe_cycles[PIPE_FP32] > sm->instructions * 0.7)
        return TIMING_FP32;
    return unit;
}

static TimingLimiter find_limiter(const LaunchStudy *study, const Estimate *estimate,
                                  const TimingStep *step, const LineTally *sum)
{
    const double in_kernel = 1 - LAUNCH_SECONDS / step->seconds;
    TimingLimiter unit = 0;
    for (TimingLimiter other = 1; other < TIMING_UNIT_COUNT; other++)
        unit = step->busy[other] > step->busy[unit] ? other : unit;
    if (in_kernel < 0.5)
        return TIMING_OVERHEAD;
    if (estimate->balance < 0.7 && step->busy[unit] < 0.7 * in_kernel)
        return TIMING_LAST_WAVE;
    if (estimate->blocks_per_sm * BLOCK_INTERVAL > MAX(0.9, step->busy[unit]) * estimate->cycles &&
        cause_of_busy(unit, &estimate->sm, sum) == unit)
        return TIMING_BLOCK_LAUNCHES;
    if (step->busy[unit] >= SATURATED * in_kernel)
        return cause_of_busy(unit, &estimate->sm, sum);
    const bool is_local =
        estimate->sm.local_l2_cycles > estimate->sm.l2_cycles / 2 && study->sample->local_bytes;
    if (sum->stalls[STALL_BARRIER] > line_cycles(sum) * 0.4)
        return TIMING_BARRIERS;
    return is_local && sum->stalls[STALL_GLOBAL] > line_cycles(sum) / 2 ? TIMING_SPILLS
                                                                        : TIMING_LATENCY;
}

static double launch_flops(const LaunchSample *sample)
{
    double flops = 0;
    for (uint32_t i = 0; i < sample->n_spread; i++)
        flops += sample_trace(sample, i)->flops * sample_trace(sample, i)->stretch;
    return flops / sample->n_spread * (double)sample->n_blocks;
}

void explain_step(const LaunchStudy *study, const Estimate *estimate, TimingStep *step)
{
    const Device *device = study->chip->device;
    const SmResult *sm = &estimate->sm;
    const LineTally sum = sum_lines(study, estimate);
    step->seconds = estimate_seconds(study, estimate->cycles);
    const double elapsed = step->seconds * study->chip->hertz;
    find_unit_cycles(sm, step->busy);
    for (TimingLimiter unit = 0; unit < TIMING_UNIT_COUNT; unit++) {
        /* The SM's queues to DRAM and for atomics already run at its share of the whole. */
        const bool is_shared = unit == TIMING_DRAM || unit == TIMING_ATOMICS;
        const double scale = is_shared ? estimate->sm_scale : estimate->scale / device->sms;
        step->busy[unit] = MIN(step->busy[unit] * scale / elapsed, 1);
    }
    step->dram_read_bytes = sm->dram_read_bytes * estimate->scale;
    step->dram_write_bytes = sm->dram_write_bytes * estimate->scale;
    step->blocks_per_sm = study->resident;
    step->waves = (double)study->sample->n_blocks / study->resident / device->sms;
    step->occupancy = MIN(line_cycles(&sum) * estimate->sm_scale / estimate->cycles * WARP_SIZE /
                              device->sm.threads,
                          1);
    step->instructions = sm->instructions * estimate->scale;
    step->flops = launch_flops(study->sample);
    step->l2_bytes = (sm->l2_read_sectors + sm->l2_write_sectors) * SECTOR_BYTES * estimate->scale;
    step->l1_hit_rate = sm->load_sectors > 0 ? sm->l1_hit_sectors / sm->load_sectors : 0;
    step->l2_hit_rate = sm->l2_read_sectors > 0
                            ? MAX(1 - sm->dram_read_bytes / SECTOR_BYTES / sm->l2_read_sectors, 0)
                            : 0;
    for (TimingStall stall = 0; stall < STALL_COUNT; stall++)
        step->stalls[stall] = sum.stalls[stall] / sum.instructions;
    /* Our schedulers let old warps get ahead in the queue for L1, and then wait at a barrier. A
     * real SM serves that queue in turn, so its warps spend the same time in the queue. */
    const double queued = step->busy[TIMING_L1] >= SATURATED
                              ? step->stalls[STALL_BARRIER] * step->busy[TIMING_L1]
                              : 0;
    step->stalls[STALL_BARRIER] -= queued;
    step->stalls[STALL_SHARED_QUEUE] += queued;
    step->limiter = find_limiter(study, estimate, step, &sum);
}

/* A wait is charged to the line that causes it, which need not be the line that waits. In a queue
 * for L1, that is every line by its use of L1. At a barrier it is whatever the other warps are
 * doing, unless barriers are the limiter. */
static LineTally charged_to(LineTally line, const LineTally *sum, const TimingStep *step)
{
    const double share = line.l1_cycles / MAX(sum->l1_cycles, 1);
    line.stalls[STALL_SHARED_QUEUE] = sum->stalls[STALL_SHARED_QUEUE] * share;
    if (step->busy[TIMING_L1] >= SATURATED) {
        line.stalls[STALL_SHARED] = sum->stalls[STALL_SHARED] * share;
        line.stalls[STALL_GLOBAL_QUEUE] = sum->stalls[STALL_GLOBAL_QUEUE] * share;
    }
    if (step->limiter == TIMING_BANK_CONFLICTS)
        line.stalls[STALL_GLOBAL] *= 1 - step->busy[TIMING_L1];
    if (step->limiter != TIMING_BARRIERS)
        line.stalls[STALL_BARRIER] = 0;
    return line;
}

GArray *explain_lines(const LaunchStudy *study, const Estimate *estimate, const TimingStep *step)
{
    const LineTally sum = sum_lines(study, estimate);
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(LineTally));
    double cycles = 0;
    for (uint32_t i = 0; i < line_count(study); i++) {
        const LineTally line = charged_to(estimate->sm.lines[i], &sum, step);
        g_array_append_val(lines, line);
        cycles += line_cycles(&line);
    }
    for (uint32_t i = 0; i < lines->len; i++) {
        LineTally *line = &g_array_index(lines, LineTally, i);
        line->instructions *= step->seconds / cycles;
        for (TimingStall stall = 0; stall < STALL_COUNT; stall++)
            line->stalls[stall] *= step->seconds / cycles;
    }
    return lines;
}

/* What a line spends on the fault that a remedy mends, in cycles of the SM. */
static double cost_on_line(const LineTally *line, RemedyKind kind, double n_warps)
{
    return kind == REMEDY_CONFLICTS    ? line->conflict_cycles
           : kind == REMEDY_COALESCING ? line->scatter_cycles
           : kind == REMEDY_ATOMICS    ? line->atomic_cycles
                                       : line->stalls[STALL_GLOBAL] / n_warps;
}

/* Whether a remedy is worth a simulation. For one that concerns a line, finds the worst line. */
static bool is_promising(const LaunchStudy *study, const Estimate *estimate, const TimingStep *step,
                         Remedy *remedy)
{
    const SmResult *sm = &estimate->sm;
    const bool waits = step->limiter == TIMING_LATENCY || step->limiter == TIMING_BARRIERS;
    switch (remedy->kind) {
    case REMEDY_LOCAL:
        return sm->local_l1_cycles + sm->local_l2_cycles > sm->cycles / 20;
    case REMEDY_FP64:
        return step->busy[TIMING_FP64] > 0.15;
    case REMEDY_BLOCKS:
        return step->limiter == TIMING_BLOCK_LAUNCHES;
    case REMEDY_OCCUPANCY:
        return waits && study->most_resident > study->resident &&
               estimate->blocks_per_sm > study->resident;
    default:
        break;
    }
    const double n_warps = MAX(step->occupancy * study->chip->device->sm.threads / WARP_SIZE, 1);
    double most = 0;
    for (uint32_t line = 1; line < line_count(study); line++) {
        const double cost = cost_on_line(&sm->lines[line], remedy->kind, n_warps);
        remedy->line = cost > most ? line : remedy->line;
        most = MAX(most, cost);
    }
    double second = most / 20;
    for (uint32_t line = 1; remedy->kind == REMEDY_CONFLICTS && line < line_count(study); line++) {
        if (line != remedy->line && sm->lines[line].conflict_cycles > second) {
            remedy->other_line = line;
            second = sm->lines[line].conflict_cycles;
        }
    }
    return remedy->kind == REMEDY_LOADS ? waits && most > sm->cycles / 5 : most > sm->cycles / 20;
}

static char *describe_remedy(Remedy remedy)
{
    switch (remedy.kind) {
    case REMEDY_CONFLICTS:
        if (remedy.other_line)
            return g_strdup_printf("without the bank conflicts on line %u and line %u", remedy.line,
                                   remedy.other_line);
        return g_strdup_printf("without the bank conflicts on line %u", remedy.line);
    case REMEDY_COALESCING:
        return g_strdup_printf("with the accesses on line %u coalesced", remedy.line);
    case REMEDY_ATOMICS:
        return g_strdup_printf("with far fewer atomics to the same address on line %u",
                               remedy.line);
    case REMEDY_LOCAL:
        return g_strdup("with everything in registers, and no spills or local arrays");
    case REMEDY_FP64:
        return g_strdup("with float in place of double");
    case REMEDY_BLOCKS:
        return g_strdup("with fewer, larger blocks");
    case REMEDY_OCCUPANCY:
        return g_strdup(
            "with fewer registers or less shared memory, so that more blocks fit on an SM");
    default:
        return g_strdup_printf("with more of the loads on line %u in flight at once", remedy.line);
    }
}

/* Spread evenly, the work goes no faster than the busiest unit allows. */
static TimingChange spread_evenly(const LaunchStudy *study, const Estimate *estimate,
                                  const TimingStep *step)
{
    double share = estimate_seconds(study, estimate->cycles * estimate->balance) / step->seconds;
    for (TimingLimiter unit = 0; unit < TIMING_UNIT_COUNT; unit++)
        share = MAX(share, step->busy[unit]);
    const bool is_short = study->sample->n_blocks < study->chip->device->sms;
    if (share * WORTHWHILE_GAIN > 1)
        return (TimingChange){ .gain = 1 };
    return (TimingChange){ g_strdup(is_short ? "with enough blocks for every SM"
                                             : "with the work spread evenly over the SMs"),
                           0, 1 / share };
}

static double seconds_with(const LaunchStudy *study, Remedy remedy, double effort)
{
    g_auto(Estimate) estimate = estimate_launch(study, remedy, effort);
    return estimate_seconds(study, estimate.cycles);
}

TimingChange explain_best_change(const LaunchStudy *study, const Estimate *estimate,
                                 const TimingStep *step, double effort)
{
    TimingChange best = spread_evenly(study, estimate, step);
    double before = 0;
    for (RemedyKind kind = REMEDY_CONFLICTS; kind <= REMEDY_LOADS; kind++) {
        Remedy remedy = { .kind = kind };
        /* Hiding a load's latency helps with most faults, so it is offered only when none is found.
         */
        if (!is_promising(study, estimate, step, &remedy) ||
            (kind == REMEDY_LOADS && best.gain > 1.25))
            continue;
        before = before > 0 ? before : seconds_with(study, (Remedy){ 0 }, effort);
        const double gain = before / seconds_with(study, remedy, effort);
        if (gain < MAX(best.gain, WORTHWHILE_GAIN))
            continue;
        g_free(best.text);
        best = (TimingChange){ describe_remedy(remedy), remedy.line, gain };
    }
    return best;
}
