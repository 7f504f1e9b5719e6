/* Two things keep the simulation short. If an SM runs many blocks, only a few waves of them are
 * simulated, and the rest go at the rate of those in the middle. If even those are too long, each
 * loop keeps only its first trips and its last, and the kept trips count for the others. */
#include "timing/estimate.h"

enum { LEAST_TRIPS = 4, MOST_TRIPS = 1 << 14, MOST_WAVES = 24 };

typedef struct {
    const Lowered *lowered;
    const RegionVisit *visits;
    uint32_t n_trips; /* that a loop keeps */
    GArray *kept;     /* WeightedVisit */
} Shortening;

static const CodeRegion *region_of(const Shortening *shortening, uint32_t at)
{
    return lowered_region(shortening->lowered, shortening->visits[at].region);
}

static void keep_visits(Shortening *shortening, uint32_t first, uint32_t end, uint32_t loop,
                        double weight);

/* Keeps what it should of the loop that starts at `first`, and returns where the loop ends. The
 * first trip counts once, since it finds the caches cold, and so does the last, which may be short.
 */
static uint32_t keep_loop(Shortening *shortening, uint32_t first, uint32_t limit, double weight)
{
    const uint32_t head = region_of(shortening, first)->original;
    const uint32_t last_region = region_of(shortening, first)->loop_end;
    uint32_t second = first, dropped = first, last = first, end = first;
    double ops = 0, ops_at_second = 0, ops_at_dropped = 0, ops_at_last = 0;
    uint32_t n_trips = 0;
    for (; end < limit; end++) {
        const CodeRegion *region = region_of(shortening, end);
        if (region->original < head || region->original > last_region)
            break;
        if (region->original == head) {
            if (n_trips == 1)
                second = end, ops_at_second = ops;
            if (n_trips == shortening->n_trips - 1)
                dropped = end, ops_at_dropped = ops;
            last = end, ops_at_last = ops;
            n_trips++;
        }
        ops += region->n_ops;
    }
    if (n_trips <= shortening->n_trips) {
        keep_visits(shortening, first, end, head, weight);
        return end;
    }
    keep_visits(shortening, first, second, head, weight);
    keep_visits(shortening, second, dropped, head,
                weight * (ops_at_last - ops_at_second) / MAX(ops_at_dropped - ops_at_second, 1));
    keep_visits(shortening, last, end, head, weight);
    return end;
}

static void keep_visits(Shortening *shortening, uint32_t first, uint32_t end, uint32_t loop,
                        double weight)
{
    for (uint32_t at = first; at < end;) {
        const CodeRegion *region = region_of(shortening, at);
        if (region->loop_end != NO_REGION && region->original != loop) {
            at = keep_loop(shortening, at, end, weight);
            continue;
        }
        const WeightedVisit visit = { shortening->visits[at].region,
                                      shortening->visits[at].first_access, (float)weight };
        g_array_append_val(shortening->kept, visit);
        at++;
    }
}

static BlockScript script_of(const LaunchSample *sample, const BlockTrace *trace, uint32_t n_trips)
{
    BlockScript script = { .trace = trace };
    for (uint32_t w = 0; w < trace->n_warps; w++) {
        const GArray *visits = trace->warps[w].visits;
        script.visits[w] = g_array_sized_new(FALSE, FALSE, sizeof(WeightedVisit), 1);
        Shortening shortening = { sample->lowered, (const RegionVisit *)(void *)visits->data,
                                  n_trips, script.visits[w] };
        keep_visits(&shortening, 0, visits->len, NO_REGION, trace->stretch);
    }
    return script;
}

static void script_clear(BlockScript *script)
{
    for (uint32_t w = 0; w < script->trace->n_warps; w++)
        g_array_unref(script->visits[w]);
}

/* What simulating a block costs. A line of memory takes about as long as an instruction. */
static double script_effort(const LaunchSample *sample, const BlockScript *script)
{
    double effort = 0;
    for (uint32_t w = 0; w < script->trace->n_warps; w++) {
        for (guint v = 0; v < script->visits[w]->len; v++) {
            const WeightedVisit *visit = &g_array_index(script->visits[w], WeightedVisit, v);
            const CodeRegion *region = lowered_region(sample->lowered, visit->region);
            effort += region->n_ops + 1;
            for (uint32_t a = visit->first_access; a < visit->first_access + region->n_accesses;
                 a++)
                effort +=
                    shape_at(&sample->shapes,
                             g_array_index(script->trace->warps[w].accesses, AccessRecord, a).shape)
                        ->n_pieces /
                    2.0;
        }
    }
    return effort;
}

/* The most trips that a loop may keep, for a block to take no more than `effort`, which is then set
 * to what it does take. */
static uint32_t trips_within(const LaunchSample *sample, const BlockTrace *trace, double *effort)
{
    uint32_t n_trips = LEAST_TRIPS;
    double taken = 0;
    for (uint32_t tried = LEAST_TRIPS; tried <= MOST_TRIPS; tried += tried / 2) {
        BlockScript script = script_of(sample, trace, tried);
        const double needed = script_effort(sample, &script);
        script_clear(&script);
        if (tried > LEAST_TRIPS && needed > *effort)
            break;
        n_trips = tried;
        if (needed == taken)
            break;
        taken = needed;
    }
    *effort = taken;
    return n_trips;
}

static SmResult simulate(SmSetup *setup, const BlockTrace *const *traces, uint32_t n_traces,
                         uint32_t n_trips)
{
    setup->n_scripts = MIN(n_traces, setup->n_blocks);
    g_autofree BlockScript *scripts = g_new(BlockScript, setup->n_scripts);
    for (uint32_t i = 0; i < setup->n_scripts; i++)
        scripts[i] = script_of(setup->sample, traces[i], n_trips);
    setup->scripts = scripts;
    const SmResult result = sm_simulate(setup);
    for (uint32_t i = 0; i < setup->n_scripts; i++)
        script_clear(&scripts[i]);
    return result;
}

/* When blocks differ, a long one that starts late can outlast all the rest. Returns when the last
 * of the sampled blocks would end, if it had an SM to itself. */
static double end_of_longest(SmSetup setup, double cycles, double effort)
{
    const LaunchSample *sample = setup.sample;
    const BlockTrace *longest = sample->typical;
    for (guint i = 0; i < sample->traces->len; i++)
        longest = block_work(sample_trace(sample, i)) > block_work(longest)
                      ? sample_trace(sample, i)
                      : longest;
    if (block_work(longest) < 1.3 * sample->mean_work)
        return 0;
    setup.n_blocks = 1;
    setup.share = MAX(setup.share, 1.0 / 16);
    const SmResult alone = simulate(&setup, &longest, 1, trips_within(sample, longest, &effort));
    g_free(alone.lines);
    const double first_wave =
        (double)setup.resident * setup.chip->device->sms / (double)sample->n_blocks;
    double end = 0;
    for (guint i = 0; i < sample->traces->len; i++) {
        const BlockTrace *trace = sample_trace(sample, i);
        double before = 0;
        for (uint32_t j = 0; j < sample->n_spread; j++)
            before += sample_trace(sample, j)->block < trace->block
                          ? block_work(sample_trace(sample, j))
                          : 0;
        const double start = MAX(before / (sample->mean_work * sample->n_spread) - first_wave, 0);
        end = MAX(end, start * cycles + alone.cycles * block_work(trace) / alone.instructions);
    }
    return end;
}

Estimate estimate_launch(const LaunchStudy *study, Remedy remedy, double effort)
{
    const LaunchSample *sample = study->sample;
    const uint32_t sms = study->chip->device->sms;
    const uint64_t per_sm = (sample->n_blocks + sms - 1) / sms;
    const uint32_t resident = (uint32_t)MIN(
        remedy.kind == REMEDY_OCCUPANCY ? study->most_resident : study->resident, per_sm);
    const double all_resident = MIN((double)resident * sms, (double)sample->n_blocks);
    SmSetup setup = { .chip = study->chip,
                      .sample = sample,
                      .traffic = study->traffic,
                      .remedy = remedy,
                      .resident = resident,
                      .l1_bytes = study->l1_bytes,
                      .share = (double)per_sm / (double)sample->n_blocks,
                      .local_bytes =
                          all_resident * sample->n_warps * WARP_SIZE * sample->local_bytes,
                      .most_instructions = 6 * effort };

    /* The blocks that are simulated end with as full a last wave as all of them do. */
    const uint32_t last_wave = (uint32_t)((per_sm - 1) % resident + 1);
    const uint64_t fewest = MIN(per_sm, 2 * resident + last_wave);
    double block_effort = effort / (double)fewest;
    const uint32_t n_trips = trips_within(sample, sample->typical, &block_effort);
    const double mean_effort =
        block_effort * MIN(sample->mean_work / block_work(sample->typical), 1);
    const double waves = CLAMP(effort / mean_effort / resident - 1, 2, MOST_WAVES);
    setup.n_blocks = (uint32_t)MIN(per_sm, (uint32_t)waves * resident + last_wave);
    const BlockTrace *const *traces = (const BlockTrace *const *)sample->traces->pdata;
    const bool is_few = setup.n_blocks < 4 && per_sm < 4;
    const SmResult sm = simulate(&setup, is_few ? &sample->typical : traces,
                                 is_few ? 1 : sample->n_spread, n_trips);

    const double work = (double)per_sm * (is_few ? block_work(sample->typical) : sample->mean_work);
    const double steady = sm.steady_cycles > 0 ? sm.steady_cycles : sm.cycles / sm.instructions;
    const double cycles = work >= sm.instructions ? sm.cycles + (work - sm.instructions) * steady
                                                  : sm.cycles * work / sm.instructions;
    const double with_longest = MAX(cycles, end_of_longest(setup, cycles, effort / 4));
    const double total_work = (double)sample->n_blocks * sample->mean_work;
    return (Estimate){ .cycles = with_longest,
                       .balance = total_work / sms / work * cycles / with_longest,
                       .scale = total_work / sm.instructions,
                       .sm_scale = work / sm.instructions,
                       .blocks_per_sm = (double)per_sm,
                       .sm = sm };
}
