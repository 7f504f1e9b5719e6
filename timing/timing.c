/* Keeps the steps of a run, what each leaves in L2, and the effort that is left for the next. */
#include "timing/timing.h"

#include "answers/occupancy.h"
#include "base/error.h"
#include "simt/address.h"
#include "timing/doubts.h"
#include "timing/explain.h"

#include <string.h>

/* The effort, for a first launch, of sampling, of playing L2 and of simulating the SM. Later
 * launches get less, so that any number of them takes a bounded time. */
#define SAMPLE_EFFORT 6e5
#define L2_EFFORT 2e6
#define SM_EFFORT 1.6e6
#define CHANGE_EFFORT 2e5
#define TOTAL_EFFORT 2.5e7

/* The warp instructions that may be run for their results: if no kernel's paths or addresses depend
 * on its data, and if some do. */
#define SMALL_LAUNCHES 5e5
#define FULL_RUNS 2e7

/* Overlap is a reason for doubt if it leaves less than this share of the time. */
#define NOTABLE_OVERLAP 0.95

/* What goes with each TimingStep. */
typedef struct {
    GBytes *key; /* all that its time depends on */
    const SimtFunction *kernel;
    uint32_t doubts; /* a bit for each Doubt */
    GArray *uses;    /* ArrayBytes */
    GArray *written; /* the numbers of the arrays that it stores to */
    GArray *lines;   /* as explain_lines makes them */
} StepNotes;

struct Timing {
    Chip chip;
    GArray *steps, *notes;
    GHashTable *step_of;      /* a key to its step's index, plus one */
    GArray *recent;           /* ArrayBytes, the latest first, of the arrays that are still in L2 */
    double effort, full_runs; /* spent so far */
    uint32_t n_studied;

    SimtProgram *program;
    int program_reads_data; /* negative until it is known */
    uint32_t last_step;
    GHashTable *guessed;   /* the numbers of the arrays that a launch has written only a part of */
    bool host_has_guessed; /* one of those has been copied to the host */

    SimtTransfer pending; /* the rows so far of the latest call; its size is 0 once it is added */

    /* The longest launch, kept for trying changes. */
    LaunchStudy longest;
    Estimate longest_estimate;
    uint32_t longest_step;
};

static TimingStep *step_at(const Timing *timing, uint32_t index)
{
    return &g_array_index(timing->steps, TimingStep, index);
}

static StepNotes *notes_at(const Timing *timing, uint32_t index)
{
    return &g_array_index(timing->notes, StepNotes, index);
}

static void notes_clear(gpointer data)
{
    StepNotes *notes = data;
    g_bytes_unref(notes->key);
    g_clear_pointer(&notes->uses, g_array_unref);
    g_clear_pointer(&notes->written, g_array_unref);
    g_clear_pointer(&notes->lines, g_array_unref);
}

Timing *timing_new(const Device *device, GError **error)
{
    Chip chip;
    if (!chip_init(&chip, device, error))
        return NULL;
    Timing *timing = g_new0(Timing, 1);
    timing->chip = chip;
    timing->steps = g_array_new(FALSE, TRUE, sizeof(TimingStep));
    timing->guessed = g_hash_table_new(NULL, NULL);
    timing->notes = g_array_new(FALSE, TRUE, sizeof(StepNotes));
    g_array_set_clear_func(timing->notes, notes_clear);
    timing->step_of = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    timing->recent = g_array_new(FALSE, FALSE, sizeof(ArrayBytes));
    timing->program_reads_data = -1;
    return timing;
}

static void study_clear(LaunchStudy *study)
{
    grid_traffic_free(study->traffic);
    sample_free(study->sample);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LaunchStudy, study_clear)

void timing_free(Timing *timing)
{
    if (!timing)
        return;
    study_clear(&timing->longest);
    estimate_clear(&timing->longest_estimate);
    g_array_unref(timing->recent);
    g_hash_table_unref(timing->step_of);
    g_hash_table_unref(timing->guessed);
    g_array_unref(timing->notes);
    g_array_unref(timing->steps);
    g_free(timing);
}

static bool is_in_l2(uint32_t array, uint64_t bytes, const void *data)
{
    const GArray *recent = ((const Timing *)data)->recent;
    for (guint i = 0; i < recent->len; i++)
        if (g_array_index(recent, ArrayBytes, i).array == array)
            return g_array_index(recent, ArrayBytes, i).bytes * 2 >= (double)bytes;
    return false;
}

static void add_use(GArray *uses, ArrayBytes use, bool sums)
{
    for (guint i = 0; i < uses->len; i++) {
        ArrayBytes *old = &g_array_index(uses, ArrayBytes, i);
        if (old->array == use.array) {
            old->bytes = sums ? old->bytes + use.bytes : MAX(old->bytes, use.bytes);
            return;
        }
    }
    g_array_append_val(uses, use);
}

/* A step that touches more than L2 holds leaves only the ends of its arrays there. The next starts
 * at their beginnings, and pushes those out before it gets to them. */
static void leave_in_l2(Timing *timing, const GArray *uses)
{
    g_autoptr(GArray) before = timing->recent;
    GArray *recent = timing->recent = g_array_new(FALSE, FALSE, sizeof(ArrayBytes));
    for (guint i = 0; i < uses->len; i++)
        add_use(recent, g_array_index(uses, ArrayBytes, i), true);
    const guint n_used = recent->len;
    for (guint i = 0; i < before->len; i++)
        add_use(recent, g_array_index(before, ArrayBytes, i), false);
    double bytes = 0;
    guint n_kept = 0;
    while (n_kept < MIN(recent->len, 64) &&
           (bytes += g_array_index(recent, ArrayBytes, n_kept).bytes) <= timing->chip.l2_bytes)
        n_kept++;
    g_array_set_size(recent, n_kept < n_used ? 0 : n_kept);
}

/* Takes `key`, and adds to it which arrays are in L2. */
static GBytes *finish_key(const Timing *timing, GByteArray *key)
{
    uint64_t arrays = 0;
    for (guint i = 0; i < timing->recent->len; i++)
        arrays += mix_bits(g_array_index(timing->recent, ArrayBytes, i).array);
    return g_byte_array_free_to_bytes(
        g_byte_array_append(key, (const guint8 *)&arrays, sizeof arrays));
}

static void count_step(Timing *timing, uint32_t index)
{
    step_at(timing, index)->count++;
    timing->last_step = index;
    leave_in_l2(timing, notes_at(timing, index)->uses);
}

/* If a step with this key has been made before, counts it again. */
static bool repeat_step(Timing *timing, GBytes *key)
{
    const guint known = GPOINTER_TO_UINT(g_hash_table_lookup(timing->step_of, key));
    if (known)
        count_step(timing, known - 1);
    return known;
}

static void add_step(Timing *timing, const TimingStep *step, StepNotes notes)
{
    g_array_append_vals(timing->steps, step, 1);
    g_array_append_val(timing->notes, notes);
    g_hash_table_insert(timing->step_of, notes.key, GUINT_TO_POINTER(timing->steps->len));
    count_step(timing, timing->steps->len - 1);
}

/* A copy or a set on the device goes as a well-written kernel would. */
static void time_on_device(const Timing *timing, TimingStep *step, double bytes, bool is_warm)
{
    const Chip *chip = &timing->chip;
    const bool reads = step->kind == TIMING_COPY_ON_DEVICE;
    step->dram_read_bytes = reads && !is_warm ? bytes : 0;
    step->dram_write_bytes = MAX(bytes - chip->l2_dirty_bytes, 0);
    const double dram = (step->dram_read_bytes + step->dram_write_bytes) *
                        (1 + DRAM_PAGE_COST / 1024) / chip->dram_rate;
    const double l2 = bytes / LINE_BYTES / chip->device->sms *
                      (request_cycles(chip->l2_write, LINE_SECTORS) +
                       reads * request_cycles(chip->l2_read, LINE_SECTORS));
    step->seconds = LAUNCH_SECONDS + MAX(dram, l2) / chip->hertz;
    step->busy[TIMING_DRAM] = dram / chip->hertz / step->seconds;
    step->busy[TIMING_L2] = l2 / chip->hertz / step->seconds;
    step->limiter = step->seconds < 2 * LAUNCH_SECONDS ? TIMING_OVERHEAD
                    : dram > l2                        ? TIMING_DRAM
                                                       : TIMING_L2;
}

static bool is_on_device(const Array *array)
{
    return array->space != SPACE_HOST && array->space != SPACE_LOCAL && !array->is_pinned;
}

TimingStepKind timing_transfer_kind(const SimtTransfer *transfer)
{
    const bool from_device = transfer->from && is_on_device(transfer->from);
    if (!is_on_device(transfer->to))
        return from_device ? TIMING_COPY_TO_HOST : TIMING_ON_HOST;
    return from_device      ? TIMING_COPY_ON_DEVICE
           : transfer->from ? TIMING_COPY_TO_DEVICE
                            : TIMING_SET;
}

/* The driver copies pageable memory through a pinned buffer of its own, at the host's speed. */
static double link_rate(const Timing *timing, const SimtTransfer *transfer)
{
    const bool is_pinned = transfer->to->is_pinned || transfer->from->is_pinned;
    return is_pinned ? timing->chip.host_rate : MIN(timing->chip.host_rate, PAGEABLE_RATE);
}

static void add_pending_transfer(Timing *timing)
{
    const SimtTransfer whole = timing->pending, *transfer = &whole;
    if (whole.size == 0)
        return;
    timing->pending.size = 0;
    const TimingStepKind kind = timing_transfer_kind(transfer);
    const uint64_t bytes = transfer->size;
    const uint32_t line = transfer->line;
    const ArrayBytes written = { address_number(transfer->to->base), (double)bytes };
    const ArrayBytes read = { transfer->from ? address_number(transfer->from->base) : 0,
                              (double)bytes };
    if (kind == TIMING_ON_HOST)
        return;
    if (transfer->from && g_hash_table_contains(timing->guessed, GUINT_TO_POINTER(read.array))) {
        g_hash_table_add(timing->guessed, GUINT_TO_POINTER(written.array));
        timing->host_has_guessed |= kind == TIMING_COPY_TO_HOST;
    } else if (bytes == transfer->to->size) {
        g_hash_table_remove(timing->guessed, GUINT_TO_POINTER(written.array));
    }
    const uint64_t words[] = { kind, written.array, read.array, bytes, line };
    g_autoptr(GBytes) key = finish_key(
        timing, g_byte_array_append(g_byte_array_new(), (const guint8 *)words, sizeof words));
    if (repeat_step(timing, key))
        return;
    TimingStep step = { .kind = kind, .line = line, .limiter = TIMING_HOST_LINK };
    const StepNotes notes = { .key = g_bytes_ref(key),
                              .uses = g_array_new(FALSE, FALSE, sizeof(ArrayBytes)) };
    if (kind == TIMING_SET || kind == TIMING_COPY_ON_DEVICE)
        time_on_device(timing, &step, (double)bytes, is_in_l2(read.array, bytes, timing));
    else
        step.seconds = HOST_COPY_SECONDS + (double)bytes / link_rate(timing, transfer);
    if (kind != TIMING_COPY_TO_HOST)
        g_array_append_val(notes.uses, written);
    if (kind == TIMING_COPY_ON_DEVICE)
        g_array_append_val(notes.uses, read);
    add_step(timing, &step, notes);
}

void timing_add_transfer(Timing *timing, const SimtTransfer *transfer)
{
    if (timing->pending.size && timing->pending.call == transfer->call) {
        timing->pending.size += transfer->size;
        return;
    }
    add_pending_transfer(timing);
    timing->pending = *transfer;
}

const TimingStep *timing_latest(Timing *timing)
{
    add_pending_transfer(timing);
    return step_at(timing, timing->last_step);
}

TimingStep timing_roof(const Timing *timing, double bytes, double pipe_seconds, TimingLimiter pipe)
{
    const double dram = bytes / timing->chip.dram_rate / timing->chip.hertz;
    const double longest = MAX(dram, pipe_seconds);
    TimingStep step = { .seconds = LAUNCH_SECONDS + longest,
                        .limiter = longest < LAUNCH_SECONDS ? TIMING_OVERHEAD
                                   : dram > pipe_seconds    ? TIMING_DRAM
                                                            : pipe };
    step.busy[pipe] = pipe_seconds / step.seconds;
    step.busy[TIMING_DRAM] = dram / step.seconds;
    return step;
}

/* Shared memory takes its part of L1 in a few sizes, the least that holds the resident blocks. */
static double l1_left(const Chip *chip, double shared_bytes)
{
    static const double kibs[] = { 8, 16, 32, 64, 100, 132, 164, 196, 228 };
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(kibs) && kibs[i] * 1024 < shared_bytes)
        i++;
    return MAX(chip->l1_bytes - kibs[i] * 1024, 16 * 1024);
}

static bool place_blocks(LaunchStudy *study, SimtRun *run, const SimtLaunch *launch,
                         uint32_t registers, GError **error)
{
    const SmLimits *limits = &study->chip->device->sm;
    const guint threads = launch->block.x * launch->block.y * launch->block.z;
    const guint shared = simt_run_static_shared(run, launch->kernel) + launch->dynamic_shared;
    const Occupancy fit =
        occupancy_solve(limits, (BlockNeeds){ threads, registers, shared }, OCCUPANCY_HARDWARE);
    if (fit.blocks == 0)
        return input_error(error,
                           "%s cannot be launched on the %s: a block of %u threads, with %u "
                           "registers each and %u bytes of shared memory, does not fit on an SM.",
                           launch->kernel->source_name, study->chip->device->name, threads,
                           registers, shared);
    const guint most = MAX(MAX_SM_WARPS / fit.warps_per_block, 1);
    study->resident = MIN(fit.blocks, most);
    study->most_resident =
        MIN(MIN(fit.blocks_by[LIMIT_THREADS], fit.blocks_by[LIMIT_BLOCKS]), most);
    study->l1_bytes = l1_left(study->chip, (double)fit.blocks * (double)fit.shared_per_block);
    return true;
}

static GArray *arrays_written(const LaunchSample *sample)
{
    GArray *arrays = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint site = 0; site < sample->lowered->sites->len; site++) {
        const uint8_t kind = lowered_site(sample->lowered, site)->kind;
        if (sample->group_of[site] != NO_GROUP && (kind == ISSUE_STORE || kind == ISSUE_ATOMIC))
            g_array_append_vals(arrays, &sample_group(sample, sample->group_of[site])->array, 1);
    }
    return arrays;
}

static bool rests_on_guesses(const Timing *timing, const LaunchSample *sample)
{
    bool does = sample->has_guessed || timing->host_has_guessed;
    for (guint g = 0; sample->reads_data && g < sample->groups->len; g++)
        does |= g_hash_table_contains(timing->guessed,
                                      GUINT_TO_POINTER(sample_group(sample, g)->array));
    return does;
}

/* NULL for shared or local memory, and for memory that a native program has mapped. */
static const Array *array_used(const SimtRun *run, const ArrayBytes *use)
{
    return use->array < run->arrays->len ? run->arrays->pdata[use->array] : NULL;
}

/* A kernel that uses the host's pinned memory directly moves it over the link, both ways at once.
 */
static void wait_for_link(const SimtRun *run, const LaunchStudy *study, TimingStep *step)
{
    g_autoptr(GArray) written = arrays_written(study->sample);
    double bytes[2] = { 0 }; /* read, and written */
    for (guint i = 0; i < study->traffic->uses->len; i++) {
        const ArrayBytes *use = &g_array_index(study->traffic->uses, ArrayBytes, i);
        const Array *array = array_used(run, use);
        bool is_written = false;
        for (guint w = 0; w < written->len; w++)
            is_written |= g_array_index(written, uint32_t, w) == use->array;
        bytes[is_written] += array && array->is_pinned ? use->bytes : 0;
    }
    const double seconds = LAUNCH_SECONDS + MAX(bytes[0], bytes[1]) / study->chip->host_rate;
    if (bytes[0] + bytes[1] == 0 || seconds <= step->seconds)
        return;
    for (TimingLimiter unit = 0; unit < TIMING_UNIT_COUNT; unit++)
        step->busy[unit] *= step->seconds / seconds;
    step->seconds = seconds;
    step->limiter = TIMING_HOST_LINK;
}

static uint32_t doubts_of_memory(const SimtRun *run, const GArray *uses)
{
    uint32_t doubts = 0;
    for (guint i = 0; i < uses->len; i++) {
        const Array *array = array_used(run, &g_array_index(uses, ArrayBytes, i));
        if (array && array->space == SPACE_MANAGED)
            doubts |= 1U << (array->is_pinned ? DOUBT_PINNED : DOUBT_MANAGED);
    }
    return doubts;
}

static void add_studied(Timing *timing, const SimtRun *run, const SimtLaunch *launch, GBytes *key,
                        LaunchStudy *study, Estimate *estimate, TimingStep *step)
{
    explain_step(study, estimate, step);
    wait_for_link(run, study, step);
    const StepNotes notes = { g_bytes_ref(key),
                              launch->kernel,
                              doubts_of_launch(study, step,
                                               rests_on_guesses(timing, study->sample)) |
                                  doubts_of_memory(run, study->traffic->uses),
                              g_array_ref(study->traffic->uses),
                              arrays_written(study->sample),
                              explain_lines(study, estimate, step) };
    add_step(timing, step, notes);
    if (timing->longest.sample && step_at(timing, timing->longest_step)->seconds >= step->seconds)
        return;
    const LaunchStudy shorter = timing->longest;
    const Estimate shorter_estimate = timing->longest_estimate;
    timing->longest = *study;
    timing->longest_estimate = *estimate;
    timing->longest_step = timing->steps->len - 1;
    *study = shorter;
    *estimate = shorter_estimate;
}

static bool study_launch(Timing *timing, SimtRun *run, const SimtLaunch *launch,
                         const TimingResources *resources, GBytes *key, GError **error)
{
    const Chip *chip = &timing->chip;
    timing->n_studied++;
    const double part = MAX(2.0 / MAX(timing->n_studied, 2), 0.04);
    g_auto(LaunchStudy) study = { .chip = chip };
    if (!place_blocks(&study, run, launch, resources->registers, error))
        return false;
    study.sample = sample_launch(run, launch, chip, resources, SAMPLE_EFFORT * part, error);
    if (!study.sample)
        return false;
    const double l2_effort = L2_EFFORT * MAX(part, 0.2);
    study.traffic =
        grid_traffic_new(study.sample, chip, (uint64_t)study.resident * chip->device->sms,
                         l2_effort, is_in_l2, timing);
    g_auto(Estimate) estimate = estimate_launch(&study, (Remedy){ 0 }, SM_EFFORT * part);
    timing->effort += study.sample->effort + l2_effort / 2 + SM_EFFORT * part;
    TimingStep step = { .kind = TIMING_KERNEL,
                        .line = launch->line,
                        .kernel = g_intern_string(launch->kernel->source_name),
                        .grid = launch->grid,
                        .block = launch->block,
                        .registers = resources->registers };
    add_studied(timing, run, launch, key, &study, &estimate, &step);
    return true;
}

static double thread_count(Dim3 grid, Dim3 block)
{
    return (double)grid.x * grid.y * grid.z * block.x * block.y * block.z;
}

/* With no effort left, a launch counts as the earlier one of its kernel that is nearest in size. */
static bool repeat_nearest(Timing *timing, const SimtLaunch *launch)
{
    const double threads = thread_count(launch->grid, launch->block);
    uint32_t nearest = 0;
    double least = 0;
    for (guint i = 0; i < timing->steps->len; i++) {
        if (notes_at(timing, i)->kernel != launch->kernel)
            continue;
        const double ratio =
            thread_count(step_at(timing, i)->grid, step_at(timing, i)->block) / threads;
        if (least == 0 || MAX(ratio, 1 / ratio) <= least) {
            least = MAX(ratio, 1 / ratio);
            nearest = i;
        }
    }
    if (least == 0 || (least > 1.5 && timing->effort < 1.5 * TOTAL_EFFORT))
        return false;
    notes_at(timing, nearest)->doubts |= 1U << DOUBT_REPEATED;
    count_step(timing, nearest);
    return true;
}

static GBytes *launch_key(const Timing *timing, const SimtLaunch *launch, double version)
{
    const uint64_t words[] = { (uintptr_t)launch->kernel,
                               launch->line,
                               launch->dynamic_shared,
                               launch->grid.x,
                               launch->grid.y,
                               launch->grid.z,
                               launch->block.x,
                               launch->block.y,
                               launch->block.z };
    GByteArray *key = g_byte_array_append(g_byte_array_new(), (const guint8 *)words, sizeof words);
    g_byte_array_append(key, (const guint8 *)&version, sizeof version);
    return finish_key(
        timing, g_byte_array_append(key, launch->parameters, launch->kernel->parameter_bytes));
}

static bool kernel_reads_data(SimtProgram *program, const SimtFunction *kernel)
{
    Values *values = values_new(program_code(program, kernel, CODE_KERNEL), kernel);
    const bool reads = slice_needs_data(values);
    values_free(values);
    return reads;
}

static bool program_reads_data(Timing *timing)
{
    uint32_t count = 0;
    const SimtFunction *functions = simt_program_functions(timing->program, &count);
    for (uint32_t i = 0; timing->program_reads_data < 0 && i <= count; i++)
        if (i == count ||
            (functions[i].is_kernel && kernel_reads_data(timing->program, &functions[i])))
            timing->program_reads_data = i < count;
    return timing->program_reads_data;
}

bool timing_add_launch(Timing *timing, SimtRun *run, const SimtLaunch *launch,
                       const TimingResources *resources, GError **error)
{
    enum { USUAL_REGISTERS = 32 };
    add_pending_transfer(timing);
    timing->program = run->program;
    /* Once a launch has been run in full, the same launch as before may take other paths. */
    const bool may_differ = timing->full_runs > 0 && program_reads_data(timing);
    g_autoptr(GBytes) key = launch_key(timing, launch, may_differ ? timing->full_runs : 0);
    if (repeat_step(timing, key) ||
        (timing->effort > TOTAL_EFFORT && repeat_nearest(timing, launch)))
        return true;
    TimingResources known = *resources;
    known.registers = known.registers ? known.registers : USUAL_REGISTERS;
    return study_launch(timing, run, launch, &known, key, error);
}

/* False if a block did not come to its end. */
static bool run_blocks(SimtRun *run, const SimtLaunch *launch, uint64_t most, double instructions)
{
    g_autoptr(SimtSampler) sampler = simt_sampler_new(run, launch, NULL);
    const Launch *whole = simt_sampler_machine(sampler)->launch;
    const uint64_t count = MIN(most, whole->n_blocks);
    const uint64_t warp_limit = (uint64_t)(instructions / whole->n_warps);
    for (uint64_t i = 0; i < count; i++) {
        const SimtBlockEnd end = simt_sampler_run(sampler, whole->n_blocks / count * i, warp_limit);
        if (end == SIMT_BLOCK_FAULTED)
            simt_sampler_undo(sampler);
        if (end != SIMT_BLOCK_FINISHED)
            return false;
    }
    return true;
}

void timing_run_launch(Timing *timing, SimtRun *run, const SimtLaunch *launch)
{
    const double instructions = MAX(step_at(timing, timing->last_step)->instructions, 1000);
    const double allowed = program_reads_data(timing) ? FULL_RUNS : SMALL_LAUNCHES;
    const double n_blocks = (double)launch->grid.x * launch->grid.y * launch->grid.z;
    const bool fits = timing->full_runs + instructions <= allowed;
    const double spent = fits ? instructions : MIN(allowed - timing->full_runs, allowed / 64);
    const uint64_t count = (uint64_t)(fits ? n_blocks : MAX(n_blocks * spent / instructions, 0));
    timing->full_runs += count ? spent : 0;
    if (count && run_blocks(run, launch, count, 8 * spent) && fits)
        return;
    const GArray *written = notes_at(timing, timing->last_step)->written;
    for (guint i = 0; i < written->len; i++)
        g_hash_table_add(timing->guessed, GUINT_TO_POINTER(g_array_index(written, uint32_t, i)));
}

static void add_step_to_lines(const TimingStep *step, const GArray *tallies, GArray *lines)
{
    g_array_set_size(lines, MAX(lines->len, tallies ? tallies->len : step->line + 1));
    if (!tallies)
        g_array_index(lines, LineTally, step->line).stalls[STALL_GLOBAL] +=
            step->seconds * step->count;
    for (guint line = 0; tallies && line < tallies->len; line++) {
        const LineTally *tally = &g_array_index(tallies, LineTally, line);
        LineTally *sum = &g_array_index(lines, LineTally, line);
        sum->instructions += tally->instructions * step->count;
        for (TimingStall stall = 0; stall < STALL_COUNT; stall++)
            sum->stalls[stall] += tally->stalls[stall] * step->count;
    }
}

/* Overlap shortens the time of every line alike, by `scale`. */
static GArray *list_lines(const Timing *timing, double scale)
{
    g_autoptr(GArray) sums = g_array_new(FALSE, TRUE, sizeof(LineTally));
    for (guint i = 0; i < timing->steps->len; i++)
        add_step_to_lines(step_at(timing, i), notes_at(timing, i)->lines, sums);
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(TimingLine));
    for (guint number = 1; number < sums->len; number++) {
        const LineTally *sum = &g_array_index(sums, LineTally, number);
        TimingLine line = { number, sum->instructions, STALL_NOT_SELECTED };
        for (TimingStall stall = 0; stall < STALL_COUNT; stall++) {
            line.seconds += sum->stalls[stall];
            line.stall = sum->stalls[stall] > sum->stalls[line.stall] ? stall : line.stall;
        }
        line.seconds *= scale;
        if (line.seconds > 0)
            g_array_append_val(lines, line);
    }
    return lines;
}

static double sum_of_steps(const Timing *timing)
{
    double seconds = 0;
    for (guint i = 0; i < timing->steps->len; i++)
        seconds += step_at(timing, i)->seconds * step_at(timing, i)->count;
    return seconds;
}

/* A change to a kernel is taken to help all its launches alike. */
TimingChange timing_find_change(const Timing *timing)
{
    if (!timing->longest.sample ||
        step_at(timing, timing->longest_step)->limiter == TIMING_HOST_LINK)
        return (TimingChange){ .gain = 1 };
    TimingChange change = explain_best_change(&timing->longest, &timing->longest_estimate,
                                              step_at(timing, timing->longest_step), CHANGE_EFFORT);
    double helped = 0;
    for (guint i = 0; i < timing->steps->len; i++)
        if (notes_at(timing, i)->kernel == notes_at(timing, timing->longest_step)->kernel)
            helped += step_at(timing, i)->seconds * step_at(timing, i)->count;
    const double seconds = sum_of_steps(timing);
    change.gain = seconds / (seconds - helped + helped / change.gain);
    if (change.gain >= WORTHWHILE_GAIN)
        return change;
    g_free(change.text);
    return (TimingChange){ .gain = 1 };
}

static uint64_t shortest_block(const LaunchSample *sample)
{
    const BlockTrace *shortest = sample_trace(sample, 0);
    for (uint32_t i = 1; i < sample->n_spread; i++)
        if (block_work(sample_trace(sample, i)) < block_work(shortest))
            shortest = sample_trace(sample, i);
    return shortest->block;
}

Prediction *timing_predict(Timing *timing, double overlapped_seconds)
{
    add_pending_transfer(timing);
    const double sum = sum_of_steps(timing);
    const double scale = overlapped_seconds < sum ? overlapped_seconds / sum : 1;
    Prediction *prediction = g_new0(Prediction, 1);
    prediction->seconds = sum * scale;
    prediction->calibrated = timing->chip.is_calibrated;
    prediction->doubts = g_ptr_array_new();
    prediction->steps = g_array_copy(timing->steps);
    prediction->shortest_block =
        timing->longest.sample ? shortest_block(timing->longest.sample) : 0;
    prediction->limiter = TIMING_OVERHEAD;
    double limited[TIMING_LIMITER_COUNT] = { 0 };
    g_autofree uint32_t *doubts = g_new0(uint32_t, timing->steps->len + 1);
    for (guint i = 0; i < timing->steps->len; i++) {
        const TimingStep step = *step_at(timing, i);
        doubts[i] = notes_at(timing, i)->doubts | (uint32_t)(scale < NOTABLE_OVERLAP)
                                                      << DOUBT_STREAMS;
        prediction->flops += step.flops * step.count;
        limited[step.limiter] += step.seconds * step.count;
        if (limited[step.limiter] > limited[prediction->limiter])
            prediction->limiter = step.limiter;
    }
    prediction->lines = list_lines(timing, scale);
    doubts_set_range(prediction, doubts, scale);
    prediction->change = (TimingChange){ .gain = 1 };
    return prediction;
}

const TimingStep *prediction_longest(const Prediction *prediction)
{
    const TimingStep *longest = prediction_step(prediction, 0);
    for (guint i = 1; i < prediction->steps->len; i++) {
        const TimingStep *step = prediction_step(prediction, i);
        longest = step->seconds * step->count > longest->seconds * longest->count ? step : longest;
    }
    return longest;
}

void prediction_free(Prediction *prediction)
{
    if (!prediction)
        return;
    g_ptr_array_unref(prediction->doubts);
    g_array_unref(prediction->steps);
    g_array_unref(prediction->lines);
    g_free(prediction->change.text);
    g_free(prediction);
}
