/* Makes a native program's launches, and keeps their times and counters. */
#include "runtime/state.h"

#include <string.h>

/* Predicting a launch takes about as long as interpreting this many warp instructions. */
enum { PREDICTION_WORTH = 20000000 };

/* What it costs the host to hand the device a piece of work, as measured with an H100. */
#define ISSUE_SECONDS 3.8e-6

struct Ledger {
    const Device *device;
    NativeHooks hooks;
    Timing *timing;
    GPtrArray *entries;
    GHashTable *places; /* a key, to its entry's index plus 1 */
    double transfer_seconds;
    uint64_t n_transfers;
};

Runtime *runtime_new_native(const Device *device, const SimtOptions *options,
                            const NativeHooks *hooks, GError **error)
{
    Timing *timing = timing_new(device, error);
    if (!timing)
        return NULL;
    Runtime *runtime = runtime_around(simt_native_run_new(options));
    runtime->device_bytes = (uint64_t)device->memory_bytes;
    runtime->ledger = g_new(Ledger, 1);
    *runtime->ledger = (Ledger){
        .device = device,
        .hooks = *hooks,
        .timing = timing,
        .entries = g_ptr_array_new_with_free_func(g_free),
        .places =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
    };
    return runtime;
}

void ledger_free(Ledger *ledger)
{
    timing_free(ledger->timing);
    g_ptr_array_unref(ledger->entries);
    g_hash_table_unref(ledger->places);
    g_free(ledger);
}

void runtime_use_program(Runtime *runtime, SimtProgram *program)
{
    runtime->device->program = program;
}

const GPtrArray *runtime_ledger(const Runtime *runtime)
{
    return runtime->ledger->entries;
}

double runtime_transfer_seconds(const Runtime *runtime)
{
    return runtime->ledger->transfer_seconds;
}

/* The index of the entry that is like `wanted`, which is added if there is none. */
static guint find_entry(Ledger *ledger, const LedgerEntry *wanted)
{
    const uint64_t words[] = { (uintptr_t)wanted->name,
                               (uintptr_t)wanted->kernel.function,
                               wanted->line,
                               wanted->dynamic_shared,
                               wanted->grid.x,
                               wanted->grid.y,
                               wanted->grid.z,
                               wanted->block.x,
                               wanted->block.y,
                               wanted->block.z };
    g_autoptr(GBytes) key = g_bytes_new(words, sizeof words);
    const guint known = GPOINTER_TO_UINT(g_hash_table_lookup(ledger->places, key));
    if (known)
        return known - 1;
    g_ptr_array_add(ledger->entries, g_memdup2(wanted, sizeof *wanted));
    g_hash_table_insert(ledger->places, g_bytes_ref(key), GUINT_TO_POINTER(ledger->entries->len));
    return ledger->entries->len - 1;
}

static void spend(Runtime *runtime, Stream *stream, const TimingStep *step, double seconds,
                  bool holds_host)
{
    timeline_spend(runtime, stream, step, seconds, holds_host);
    runtime_pass_time(runtime, ISSUE_SECONDS);
}

void ledger_add_transfer(Runtime *runtime, Stream *stream, SimtTransfer transfer, bool holds_host)
{
    Ledger *ledger = runtime->ledger;
    transfer.call = ++ledger->n_transfers;
    timing_add_transfer(ledger->timing, &transfer);
    const TimingStep *step = timing_latest(ledger->timing);
    ledger->transfer_seconds += step->seconds;
    spend(runtime, stream, step, step->seconds, holds_host);
}

void ledger_add_library_call(Runtime *runtime, Stream *stream, const LibraryWork *work)
{
    Ledger *ledger = runtime->ledger;
    double bytes = 0;
    for (const LibraryOperand *operand = work->operands;
         operand < work->operands + MAX_LIBRARY_OPERANDS; operand++)
        bytes += (double)(operand->width * operand->rows) * (operand->reads + operand->writes);
    const LedgerEntry wanted = { .name = g_intern_string(work->name), .line = runtime->line };
    const guint index = find_entry(ledger, &wanted);
    LedgerEntry *entry = ledger->entries->pdata[index];
    entry->step =
        timing_roof(ledger->timing, bytes, work->flops / work->flops_a_second, work->pipe);
    entry->is_timed = true;
    entry->count += !work->continues;
    const double seconds =
        entry->step.seconds - (work->continues ? timing_roof(ledger->timing, 0, 0, 0).seconds : 0);
    entry->seconds += seconds;
    spend(runtime, stream, &entry->step, seconds, false);
    runtime_pass_time(runtime, work->continues ? -ISSUE_SECONDS : 0);
}

/* A program may make millions of launches, so most take their time from an earlier one. The first
 * finds the caches cold and the second does not; later ones are predicted ever more rarely, unless
 * they are so long that predicting adds little. */
static bool is_worth_predicting(const LedgerEntry *entry)
{
    return entry->count < 2 || entry->latest_instructions >= PREDICTION_WORTH ||
           (entry->count >= 64 && (entry->count & (entry->count - 1)) == 0);
}

static bool predict(Runtime *runtime, LedgerEntry *entry, const SimtLaunch *launch)
{
    const Ledger *ledger = runtime->ledger;
    const TimingResources resources = ledger->hooks.resources_of(entry->kernel, ledger->hooks.data);
    SimtOverlay *overlay = simt_overlay_begin(runtime->device);
    const bool is_timed =
        timing_add_launch(ledger->timing, runtime->device, launch, &resources, NULL);
    simt_overlay_end(overlay);
    if (is_timed)
        entry->step = *timing_latest(ledger->timing);
    entry->is_timed |= is_timed;
    return is_timed;
}

static double seconds_of(const LedgerEntry *entry, double overhead)
{
    const double work = entry->step_instructions
                            ? (double)entry->latest_instructions / (double)entry->step_instructions
                            : 1;
    return overhead + MAX(entry->step.seconds - overhead, 0) * work;
}

void ledger_launch(Runtime *runtime, Stream *stream, const SimtLaunch *launch)
{
    Ledger *ledger = runtime->ledger;
    const LedgerEntry wanted = { .name = launch->kernel->source_name,
                                 .kernel = { runtime->device->program, launch->kernel },
                                 .line = launch->line,
                                 .grid = launch->grid,
                                 .block = launch->block,
                                 .dynamic_shared = launch->dynamic_shared };
    const guint index = find_entry(ledger, &wanted);
    LedgerEntry *entry = ledger->entries->pdata[index];
    const bool is_predicted = is_worth_predicting(entry) && predict(runtime, entry, launch);
    if (entry->count == 0 && ledger->hooks.on_launch)
        ledger->hooks.on_launch(index, entry->kernel, launch, ledger->hooks.data);

    const LaunchResult result = confirmed_launch(runtime, &ledger->hooks, index, launch);
    simt_counters_add(&entry->counters, &result.counters);
    entry->has_fault |= result.has_fault;
    entry->count++;
    if (result.is_comparable)
        entry->latest_instructions = result.counters.warp_instructions;
    if (is_predicted)
        entry->step_instructions = entry->latest_instructions;
    const double seconds = seconds_of(entry, timing_roof(ledger->timing, 0, 0, 0).seconds);
    entry->seconds += seconds;
    spend(runtime, stream, &entry->step, seconds, false);
}
