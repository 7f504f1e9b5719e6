#include "timing/sample.h"

#include "base/error.h"
#include "simt/address.h"

#include <string.h>

enum {
    MAX_SAMPLES = 512,
    LEAST_SAMPLES = 8,  /* if they differ, and can be had for the effort of one long block */
    LONG_BLOCK = 3,     /* one block may take this many times the effort for all */
    START_EFFORT = 256, /* for each warp, to see where a block's accesses start */
    MAX_MEASURED = 1 << 15,
    MAX_GROUPS_OF_SITES = 64,
};

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

/* Steps of the golden ratio spread any number of samples evenly, and with no common divisor they
 * come to every block once. */
static uint64_t spreading_step(uint64_t n_blocks)
{
    uint64_t step = (uint64_t)((double)n_blocks * 0.6180339887) + 1;
    while (common_divisor(step, n_blocks) != 1)
        step++;
    return step;
}

static void coordinates_of(const LaunchSample *sample, uint64_t block, int64_t *at)
{
    at[0] = (int64_t)(block % sample->grid.x);
    at[1] = (int64_t)(block / sample->grid.x % sample->grid.y);
    at[2] = (int64_t)(block / sample->grid.x / sample->grid.y);
}

static bool is_whole(const BlockTrace *trace)
{
    return trace->stretch > 0 && trace->end != SIMT_BLOCK_FAULTED && trace->end != SIMT_BLOCK_LOST;
}

static bool wants_more(const LaunchSample *sample, const BlockRecorder *recorder, double effort)
{
    const guint count = sample->traces->len;
    if (count >= MIN(sample->n_blocks, MAX_SAMPLES))
        return false;
    if (count == 0 || recorder_effort(recorder) < effort)
        return true;
    const bool differ = count < 2 || block_work(sample_trace(sample, 0)) !=
                                         block_work(sample_trace(sample, count - 1));
    return differ && count < LEAST_SAMPLES && recorder_effort(recorder) < 2 * effort;
}

static bool add_trace(LaunchSample *sample, BlockRecorder *recorder, uint64_t block, double effort)
{
    BlockTrace *trace = recorder_run(recorder, block, LONG_BLOCK * effort, false);
    g_ptr_array_add(sample->traces, trace);
    sample->is_extended |= trace->stretch != 1;
    return is_whole(trace);
}

static bool has_block(const LaunchSample *sample, uint64_t block)
{
    for (guint i = 0; i < sample->traces->len; i++)
        if (sample_trace(sample, i)->block == block)
            return true;
    return false;
}

/* False if the last of the traces could not be followed. */
static bool record_blocks(LaunchSample *sample, BlockRecorder *recorder, double effort)
{
    const uint64_t step = spreading_step(sample->n_blocks);
    const Dim3 grid = sample->grid;
    uint64_t block = (grid.z / 2 * (uint64_t)grid.y + grid.y / 2) * grid.x + grid.x / 2;
    for (; wants_more(sample, recorder, effort); block = (block + step) % sample->n_blocks)
        if (!add_trace(sample, recorder, block, effort))
            return false;
    sample->n_spread = sample->traces->len;
    const uint64_t ends[] = { 0, sample->n_blocks - 1 };
    for (size_t i = 0; i < G_N_ELEMENTS(ends) && recorder_effort(recorder) < 1.5 * effort; i++)
        if (!has_block(sample, ends[i]) && !add_trace(sample, recorder, ends[i], effort))
            return false;
    return true;
}

static bool loops_on_atomic(const Values *values)
{
    for (uint32_t pc = 0; pc < values->n_instrs; pc++)
        if (branch_leaves_loop(&values->instrs[pc]) &&
            values_first_read(values, pc)->sources & FROM_POLL)
            return true;
    return false;
}

/* When blocks take their work from a queue, the first that is run here takes all of it. On a GPU,
 * each gets a share. */
static void share_queue(LaunchSample *sample)
{
    BlockTrace *first = sample->traces->pdata[0];
    if (!loops_on_atomic(sample->values) || sample->has_waited ||
        (sample->traces->len > 1 && first->stretch == 1 &&
         block_work(first) < 8 * block_work(sample_trace(sample, 1))) ||
        (sample->traces->len == 1 && first->stretch == 1 && first->instructions < 1e5))
        return;
    first->stretch /= (double)sample->n_blocks;
    g_ptr_array_set_size(sample->traces, 1);
    sample->n_spread = 1;
}

/* Half of the work is done by blocks no longer than the typical one. */
static void choose_typical(LaunchSample *sample)
{
    double total = 0;
    for (uint32_t i = 0; i < sample->n_spread; i++)
        total += block_work(sample_trace(sample, i));
    sample->mean_work = total / sample->n_spread;
    for (uint32_t i = 0; i < sample->n_spread; i++) {
        const BlockTrace *trace = sample_trace(sample, i);
        double up_to = 0;
        for (uint32_t j = 0; j < sample->n_spread; j++)
            up_to += block_work(sample_trace(sample, j)) <= block_work(trace)
                         ? block_work(sample_trace(sample, j))
                         : 0;
        if (up_to >= total / 2 &&
            (!sample->typical || block_work(trace) < block_work(sample->typical)))
            sample->typical = trace;
    }
}

int64_t sample_shift(const LaunchSample *sample, const SiteGroup *group, uint64_t block)
{
    const int64_t apart = (int64_t)(mix_bits(block) >> 16) * LINE_BYTES;
    if (group->kind == SHIFT_SCATTERED)
        return apart % (int64_t)((group->high - group->low) / LINE_BYTES * LINE_BYTES + LINE_BYTES);
    if (group->kind == SHIFT_MEASURED && block < group->shifts->len)
        return g_array_index(group->shifts, int64_t, block);
    if (group->kind == SHIFT_MEASURED)
        return group->first + (int64_t)(group->drift * (double)block) + apart % (group->spread + 1);
    if (group->kind != SHIFT_LINEAR)
        return apart;
    int64_t at[3];
    int64_t from[3];
    coordinates_of(sample, block, at);
    coordinates_of(sample, sample->typical->block, from);
    uint64_t shift = 0;
    for (uint32_t d = 0; d < 3; d++)
        shift += (uint64_t)(at[d] - from[d]) * (uint64_t)group->step[d];
    return (int64_t)shift;
}

/* Runs the typical block's neighbour in each direction, to see how far each site moves. A step that
 * was not seen is left far too large to be confirmed. */
static SiteGroup *find_steps(const LaunchSample *sample, BlockRecorder *recorder, double effort)
{
    const BlockTrace *typical = sample->typical;
    const guint n_sites = sample->lowered->sites->len;
    const uint64_t sizes[] = { sample->grid.x, sample->grid.y, sample->grid.z };
    const uint64_t strides[] = { 1, sizes[0], sizes[0] * sizes[1] };
    SiteGroup *sites = g_new0(SiteGroup, n_sites + 1);
    int64_t at[3];
    coordinates_of(sample, typical->block, at);
    for (uint32_t d = 0; d < 3; d++) {
        if (sizes[d] == 1)
            continue;
        const int64_t way = (uint64_t)at[d] * 2 >= sizes[d] ? -1 : 1;
        BlockTrace *next =
            recorder_run(recorder, typical->block + (uint64_t)way * strides[d], effort, true);
        for (guint s = 0; s < n_sites; s++) {
            sites[s].step[d] = (int64_t)((next->anchors[s] - typical->anchors[s]) * (uint64_t)way);
            sites[s].kind = next->anchors[s] == NO_ANCHOR ? SHIFT_APART : sites[s].kind;
        }
        block_trace_free(next);
    }
    return sites;
}

/* Blocks at the edges of a grid often start elsewhere, so most is enough. */
static bool steps_hold(const LaunchSample *sample, const SiteGroup *group)
{
    uint32_t n_seen = 0;
    uint32_t n_right = 0;
    for (guint i = 0; i < sample->traces->len; i++) {
        const BlockTrace *trace = sample_trace(sample, i);
        const uint64_t expected = sample->typical->anchors[group->site] +
                                  (uint64_t)sample_shift(sample, group, trace->block);
        n_seen += trace->anchors[group->site] != NO_ANCHOR;
        n_right += trace->anchors[group->site] == expected;
    }
    return n_right * 4 >= n_seen * 3;
}

/* Widens each site's `low` and `high` to all that a block touched. */
static void find_extents(const LaunchSample *sample, const BlockTrace *trace, SiteGroup *sites)
{
    for (uint32_t w = 0; w < trace->n_warps; w++) {
        const GArray *accesses = trace->warps[w].accesses;
        for (guint a = 0; a < accesses->len; a++) {
            const AccessRecord *access = &g_array_index(accesses, AccessRecord, a);
            const AccessShape *shape = shape_at(&sample->shapes, access->shape);
            SiteGroup *site = &sites[access->site];
            if (shape->space != SPACE_GLOBAL ||
                address_number(access->address) !=
                    address_number(sample->typical->anchors[access->site]))
                continue;
            const LinePiece *pieces = shape_pieces(&sample->shapes, shape);
            const uint64_t line = access->address / LINE_BYTES;
            const uint64_t low = (line + (uint64_t)pieces[0].line) * LINE_BYTES;
            site->low = site->high ? MIN(site->low, low) : low;
            site->high =
                MAX(site->high,
                    (line + (uint64_t)pieces[shape->n_pieces - 1].line + 1) * LINE_BYTES - 1);
        }
    }
}

static bool move_together(const LaunchSample *sample, const SiteGroup *a, const SiteGroup *b)
{
    if (a->array != b->array || a->kind != b->kind)
        return false;
    if (a->kind == SHIFT_LINEAR)
        return memcmp(a->step, b->step, sizeof a->step) == 0;
    const uint64_t distance = sample->typical->anchors[a->site] - sample->typical->anchors[b->site];
    uint32_t n_same = 0;
    for (guint i = 0; i < sample->traces->len; i++)
        n_same +=
            sample_trace(sample, i)->anchors[a->site] - sample_trace(sample, i)->anchors[b->site] ==
            distance;
    return a->kind != SHIFT_MEASURED || n_same * 2 > sample->traces->len;
}

static uint32_t join_group(LaunchSample *sample, const SiteGroup *site)
{
    for (guint g = 0; g < sample->groups->len; g++) {
        SiteGroup *group = &g_array_index(sample->groups, SiteGroup, g);
        if (move_together(sample, group, site) ||
            (sample->groups->len >= MAX_GROUPS_OF_SITES && group->array == site->array)) {
            group->low = MIN(group->low, site->low);
            group->high = MAX(group->high, site->high);
            return g;
        }
    }
    return g_array_append_vals(sample->groups, site, 1)->len - 1;
}

static void find_groups(LaunchSample *sample, BlockRecorder *recorder, double effort)
{
    const guint n_sites = sample->lowered->sites->len;
    g_autofree SiteGroup *sites = find_steps(sample, recorder, effort);
    find_extents(sample, sample->typical, sites);
    g_autofree SiteGroup *of_one = g_memdup2(sites, (n_sites + 1) * sizeof *sites);
    for (guint i = 0; i < MIN(sample->traces->len, 64); i++)
        find_extents(sample, sample_trace(sample, i), sites);
    sample->group_of = g_new(uint32_t, n_sites + 1);
    for (guint s = 0; s < n_sites; s++) {
        SiteGroup *site = &sites[s];
        sample->group_of[s] = NO_GROUP;
        if (sample->typical->anchors[s] == NO_ANCHOR)
            continue;
        site->site = s;
        site->array = address_number(sample->typical->anchors[s]);
        if (site->kind == SHIFT_LINEAR && !steps_hold(sample, site))
            site->kind = (of_one[s].high - of_one[s].low) * 4 >= (site->high - site->low) * 3
                             ? SHIFT_SCATTERED
                             : SHIFT_MEASURED;
        sample->group_of[s] = join_group(sample, site);
    }
}

/* Fits a line to where the sampled blocks start, for the blocks that will not be measured. */
static void find_drift(const LaunchSample *sample, SiteGroup *group)
{
    const uint64_t origin = sample->typical->anchors[group->site];
    double blocks[MAX_SAMPLES + 2], shifts[MAX_SAMPLES + 2];
    double n = 0, x = 0, y = 0, xx = 0, xy = 0;
    uint32_t count = 0;
    for (guint i = 0; i < sample->traces->len; i++) {
        const BlockTrace *trace = sample_trace(sample, i);
        if (address_number(trace->anchors[group->site]) != group->array)
            continue;
        const double block = blocks[count] = (double)trace->block;
        const double shift = shifts[count++] =
            (double)(int64_t)(trace->anchors[group->site] - origin);
        n++, x += block, y += shift, xx += block * block, xy += block * shift;
    }
    group->drift = n * xx > x * x ? (n * xy - x * y) / (n * xx - x * x) : 0;
    double low = 0, high = 0;
    for (uint32_t i = 0; i < count; i++) {
        const double off = shifts[i] - group->drift * blocks[i];
        low = i ? MIN(low, off) : off;
        high = i ? MAX(high, off) : off;
    }
    group->first = (int64_t)low;
    group->spread = (int64_t)(high - low);
}

/* Runs the start of as many blocks as the effort allows, for the groups that follow no rule. */
static void measure_shifts(LaunchSample *sample, BlockRecorder *recorder, double effort)
{
    bool is_needed = false;
    for (guint g = 0; g < sample->groups->len; g++) {
        SiteGroup *group = &g_array_index(sample->groups, SiteGroup, g);
        group->shifts = g_array_new(FALSE, FALSE, sizeof(int64_t));
        if (group->kind == SHIFT_MEASURED)
            find_drift(sample, group);
        is_needed |= group->kind == SHIFT_MEASURED;
    }
    const double limit = recorder_effort(recorder) + effort;
    for (uint64_t block = 0; is_needed && block < MIN(sample->n_blocks, MAX_MEASURED) &&
                             recorder_effort(recorder) < limit;
         block++) {
        BlockTrace *start = recorder_run(recorder, block, START_EFFORT * sample->n_warps, true);
        for (guint g = 0; g < sample->groups->len; g++) {
            const SiteGroup *group = sample_group(sample, g);
            const uint64_t anchor = start->anchors[group->site];
            const int64_t shift = anchor == NO_ANCHOR
                                      ? sample_shift(sample, group, block)
                                      : (int64_t)(anchor - sample->typical->anchors[group->site]);
            g_array_append_val(group->shifts, shift);
        }
        block_trace_free(start);
    }
}

static void explain_failure(const LaunchSample *sample, const SimtRun *run, const char *kernel,
                            GError **error)
{
    const BlockTrace *last = sample_trace(sample, sample->traces->len - 1);
    const Finding *finding =
        run->findings->len ? run->findings->pdata[run->findings->len - 1] : NULL;
    if (last->end == SIMT_BLOCK_FAULTED && finding)
        input_error(error, "%s cannot be timed. Line %u: %s", kernel, finding->line,
                    finding->message);
    else if (last->end == SIMT_BLOCK_LOST || last->end == SIMT_BLOCK_FAULTED)
        input_error(
            error,
            "%s cannot be timed: a value that was never written decides a branch or an address.",
            kernel);
    else
        input_error(error,
                    "%s cannot be timed: one of its loops runs very long, and its test does not "
                    "show when it will end.",
                    kernel);
}

/* With `error` NULL, a failure is left for another attempt. */
static bool attempt(LaunchSample *sample, SimtRun *run, const SimtLaunch *launch, double effort,
                    GError **error)
{
    Slice *slice = slice_new(sample->lowered, sample->has_waited);
    BlockRecorder *recorder = recorder_for(run, launch, sample->lowered, slice, &sample->shapes);
    const uint64_t guesses = simt_run_guesses(run);
    const bool is_recorded = record_blocks(sample, recorder, effort);
    if (is_recorded) {
        share_queue(sample);
        choose_typical(sample);
        find_groups(sample, recorder, effort / 2);
        measure_shifts(sample, recorder, effort);
    } else {
        explain_failure(sample, run, launch->kernel->source_name, error);
    }
    sample->effort += recorder_effort(recorder);
    sample->reads_data = slice->reads_data;
    sample->has_guessed = slice->reads_data && simt_run_guesses(run) > guesses;
    recorder_end(recorder);
    slice_free(slice);
    return is_recorded;
}

LaunchSample *sample_launch(SimtRun *run, const SimtLaunch *launch, const Chip *chip,
                            const TimingResources *resources, double effort, GError **error)
{
    const Code *code = program_code(run->program, launch->kernel, CODE_KERNEL);
    g_autoptr(LaunchSample) sample = g_new0(LaunchSample, 1);
    sample->values = values_new(code, launch->kernel);
    sample->lowered = lowered_new(sample->values, chip, resources);
    shapes_init(&sample->shapes);
    sample->grid = launch->grid;
    sample->n_blocks = dim3_volume(launch->grid);
    sample->n_warps =
        (launch->block.x * launch->block.y * launch->block.z + WARP_SIZE - 1) / WARP_SIZE;
    sample->local_bytes = resources->stack_bytes;
    sample->traces = g_ptr_array_new_with_free_func((GDestroyNotify)block_trace_free);
    sample->groups = g_array_new(FALSE, FALSE, sizeof(SiteGroup));
    const bool may_wait = loops_on_atomic(sample->values);
    if (attempt(sample, run, launch, effort, may_wait ? NULL : error))
        return g_steal_pointer(&sample);
    g_ptr_array_set_size(sample->traces, 0);
    sample->has_waited = true;
    sample->is_extended = false;
    return may_wait && attempt(sample, run, launch, effort, error) ? g_steal_pointer(&sample)
                                                                   : NULL;
}

void sample_free(LaunchSample *sample)
{
    if (!sample)
        return;
    for (guint g = 0; g < sample->groups->len; g++)
        g_array_unref(sample_group(sample, g)->shifts);
    g_array_unref(sample->groups);
    g_free(sample->group_of);
    g_ptr_array_unref(sample->traces);
    shapes_clear(&sample->shapes);
    lowered_free(sample->lowered);
    values_free(sample->values);
    g_free(sample);
}
