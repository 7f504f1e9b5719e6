/* Runs a launch: makes its machines, and chooses who observes them.
 *
 * A launch is first tried in a parallel pass, with a machine for each core. That pass only proves
 * that there is nothing to report. At a fault, an unwritten value, an atomic, a printf, or memory
 * that two threads share without a barrier, it is abandoned and its writes are undone. The serial
 * pass then runs the blocks on one thread, in the order of a fixed schedule, and keeps the history
 * needed to explain what it finds. So results and findings never depend on the number of cores. */
#include "simt/host.h"
#include "simt/journal.h"
#include "simt/observers/observers.h"
#include "simt/repeats.h"
#include "simt/sample.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

enum {
    MAX_MACHINE_BYTES = 256 << 20, /* over all cores */
    LAUNCH_COST = 2000,
    WORK_WORTH_A_THREAD = 50000, /* instructions */
    MAX_WORKERS = 64,
    MAX_RESIDENT_BYTES = INT32_MAX, /* of waiting blocks; they touch only a small part of it */
    MAX_BLOCKS_PER_SM = 32,
    RESERVED_SHARED_PER_BLOCK = 1024,
    INTERLEAVED_BLOCKS = 16,
    MAX_ALLOWED_WARPS = 1 << 21, /* in a run */
};

Launch launch_of(SimtRun *run, SimtLaunch step, CodeKind kind)
{
    const uint32_t threads = step.block.x * step.block.y * step.block.z;
    const Code *code = program_code(run->program, step.kernel, kind);
    const bool shows_order = code->order_line || (run->allows_races && kind != CODE_HOST);
    return (Launch){
        .run = run,
        .code = code,
        .step = step,
        .n_threads = threads,
        .n_warps = (threads + WARP_SIZE - 1) / WARP_SIZE,
        .n_blocks = dim3_volume(step.grid),
        .schedule = shows_order ? run->options.schedule : SCHEDULE_IN_ORDER,
        .is_host = kind == CODE_HOST,
        .is_traced = code_kind_has_lines(kind),
    };
}

static bool fits_interpreter(const Launch *launch)
{
    SimtRun *run = launch->run;
    const char *name = launch->step.kernel->source_name;
    const uint64_t most_warps = MIN(run->options.max_instructions / 8, INT32_MAX / WARP_SIZE / 2);
    if (launch->code->is_too_large)
        run_stop(run, VERDICT_UNSUPPORTED, launch->step.line, NULL,
                 "With its calls expanded, %s is larger than the interpreter takes.", name);
    else if (machine_size(launch) > MAX_MACHINE_BYTES)
        run_stop(run, VERDICT_LIMIT_EXCEEDED, launch->step.kernel->line,
                 "Make the local arrays smaller.",
                 "The local variables of %s take %u bytes a thread, which passes the memory limit.",
                 name, launch->code->n_slots * 4);
    else if (launch->n_blocks > most_warps / launch->n_warps && !launch->warp_allowance &&
             !run->options.sampling)
        run_stop(run, VERDICT_LIMIT_EXCEEDED, launch->step.line,
                 "Every block takes time, even if its threads do nothing.",
                 "A grid of %" PRIu64 " blocks of %u threads cannot finish within the %" PRIu64
                 " warp instructions allowed.",
                 launch->n_blocks, launch->n_threads, run->options.max_instructions);
    return !run->is_stopped;
}

/* A grid far larger than the problem uses up the budget with no loop at all. It is wasteful but may
 * be right, so each of its warps gets an allowance. */
static void grant_allowance(Launch *launch)
{
    SimtRun *run = launch->run;
    const double warps = (double)launch->n_blocks * launch->n_warps;
    if (run->allowed_warps + warps > MAX_ALLOWED_WARPS ||
        warps * run->options.warp_allowance < (double)run->options.max_instructions / 16)
        return;
    run->allowed_warps += (uint32_t)warps;
    launch->warp_allowance = run->options.warp_allowance;
}

uint32_t simt_device_resident_blocks(const SimtDevice *device, uint32_t threads, uint32_t shared)
{
    const uint32_t warps = MAX((threads + WARP_SIZE - 1) / WARP_SIZE, 1);
    const uint32_t by_threads = device->max_threads_per_sm / WARP_SIZE / warps;
    const uint64_t taken = ((uint64_t)shared + 127) / 128 * 128 + RESERVED_SHARED_PER_BLOCK;
    const uint32_t by_shared = (uint32_t)(device->shared_per_sm / taken);
    return MAX(device->sms, 1) * CLAMP(MIN(by_threads, by_shared), 1, MAX_BLOCKS_PER_SM);
}

/* As on a GPU, a block stays resident from its start to its end, and only so many fit. */
typedef struct {
    Launch *launch;
    RaceLaunch races;
    GQueue running, waiting, spare; /* of Machines */
    uint64_t n_started, progress;
    uint32_t capacity, shuffle;
    bool has_held_back; /* the last block */
} SerialPass;

static Machine *serial_machine(SerialPass *pass)
{
    const Launch *launch = pass->launch;
    Machine *machine = g_queue_pop_head(&pass->spare);
    if (machine)
        return machine;
    machine = machine_new(pass->launch, true);
    counters_attach(machine);
    origins_attach(machine);
    skips_attach(machine);
    footprint_attach(machine);
    if (!launch->is_host)
        race_attach(machine, &pass->races);
    const SimtOptions *options = &launch->run->options;
    if (launch->is_traced && options->observe)
        trace_attach(machine);
    if (launch->is_traced && options->watcher)
        options->watcher->attach(options->watcher, machine);
    return machine;
}

/* A GPU starts blocks roughly in order, so a block may count on the earlier ones having started.
 * The reversed schedule therefore reverses only runs of blocks that are sure to fit together. */
static uint64_t next_block(SerialPass *pass)
{
    const Launch *launch = pass->launch;
    const uint64_t index = pass->n_started++;
    if (launch->step.is_search && !launch->code->order_line && !launch->run->allows_races)
        return (launch->step.first_block + index) % launch->n_blocks;
    if (launch->schedule != SCHEDULE_REVERSED)
        return index;
    const uint32_t length = MAX(pass->capacity / 2, 1);
    const uint64_t first = index - index % length;
    return MIN(first + length, pass->launch->n_blocks) - 1 - index % length;
}

/* Blocks that wait get one more look before the last one starts, in case they wait for too few. */
static bool holds_back(SerialPass *pass)
{
    if (pass->has_held_back || pass->n_started + 1 < pass->launch->n_blocks ||
        pass->waiting.length == 0)
        return false;
    pass->has_held_back = pass->running.length == 0;
    return true;
}

/* Starts blocks while there is room. When all that are resident wait, lets them look again, the
 * last first, so that a chain of waits unwinds in either direction. */
static void refill(SerialPass *pass)
{
    Launch *launch = pass->launch;
    const guint wanted = launch->schedule >= SCHEDULE_INTERLEAVED ? INTERLEAVED_BLOCKS : 1;
    while (pass->running.length < wanted && pass->n_started < launch->n_blocks &&
           pass->running.length + pass->waiting.length < pass->capacity && !holds_back(pass)) {
        if (pass->waiting.length * machine_size(launch) > MAX_RESIDENT_BYTES) {
            run_stop(launch->run, VERDICT_UNSUPPORTED, launch->step.line, NULL,
                     "More blocks wait for each other than the interpreter has memory for.");
            return;
        }
        Machine *machine = serial_machine(pass);
        machine_start_block(machine, next_block(pass));
        g_queue_push_tail(&pass->running, machine);
        launch->n_waiting = 0;
    }
    if (pass->running.length > 0)
        return;
    const bool is_full =
        pass->n_started < launch->n_blocks && pass->waiting.length >= pass->capacity;
    launch->n_waiting = is_full ? pass->waiting.length : 0;
    while (pass->waiting.length > 0)
        g_queue_push_tail(&pass->running, g_queue_pop_tail(&pass->waiting));
}

static bool has_error_since(const GPtrArray *findings, guint first)
{
    while (first < findings->len && ((Finding *)findings->pdata[first])->severity != SEVERITY_ERROR)
        first++;
    return first < findings->len;
}

static void run_serial_pass(Launch *launch)
{
    SimtRun *run = launch->run;
    SerialPass pass = {
        .launch = launch,
        .races = race_begin(run),
        .capacity =
            simt_device_resident_blocks(&run->options.device, launch->n_threads,
                                        launch->code->static_shared + launch->step.dynamic_shared),
    };
    run->order_line = run->order_line ? run->order_line : launch->code->order_line;
    run->waits_on_flag |= launch->code->waits_on_flag;
    run->n_blocks_started = 0;
    const guint n_findings = run->findings->len;
    bool has_error = false;
    uint64_t n_finished = 0;
    for (refill(&pass); pass.running.length > 0 && !run->is_stopped; refill(&pass)) {
        Machine *machine = g_queue_pop_head(&pass.running);
        machine->progress = pass.progress;
        const BlockState state = machine_run(machine);
        pass.progress = machine->progress;
        GQueue *queue = state == BLOCK_FINISHED ? &pass.spare
                        : state == BLOCK_WAITS  ? &pass.waiting
                                                : &pass.running;
        /* Shuffled blocks run in bursts of uneven length. */
        const bool goes_on = state == BLOCK_YIELDS && launch->schedule == SCHEDULE_SHUFFLED &&
                             schedule_next(&pass.shuffle) % 4 != 0;
        g_queue_push_nth(queue, machine, goes_on ? 0 : -1);
        if (!has_error && (has_error = has_error_since(run->findings, n_findings)))
            run->first_faulty_block = machine->block;
        n_finished += state == BLOCK_FINISHED;
        const bool ends_search =
            state == BLOCK_FINISHED && (has_error || n_finished == launch->step.max_blocks);
        if (machine->is_stopped || (launch->step.is_search && ends_search))
            break;
    }
    GQueue *const queues[] = { &pass.running, &pass.waiting, &pass.spare };
    for (size_t i = 0; i < G_N_ELEMENTS(queues); i++)
        g_queue_clear_full(queues[i], (GDestroyNotify)machine_free);
    race_end(&pass.races);
    g_clear_pointer(&launch->atomics, g_hash_table_unref);
}

/* One attempt at the parallel pass. */
typedef struct {
    Launch *launch;
    Proof proof;
    uint32_t max_workers;
    _Atomic uint64_t next_block;
} ParallelPass;

/* One core's share of it. */
typedef struct {
    ParallelPass *pass;
    uint64_t block; /* the next that it runs */
    Machine *machine;
    GThread *thread;
} BlockWorker;

static Machine *parallel_machine(ParallelPass *pass)
{
    Machine *machine = machine_new(pass->launch, false);
    proof_attach(machine, &pass->proof);
    counters_attach(machine);
    skips_attach(machine);
    footprint_attach(machine);
    return machine;
}

static void run_block(Machine *machine, uint64_t block)
{
    machine_start_block(machine, block);
    machine_run(machine);
}

static gpointer take_blocks(gpointer data)
{
    BlockWorker *worker = data;
    ParallelPass *pass = worker->pass;
    if (!worker->machine)
        worker->machine = parallel_machine(pass);
    for (; worker->block < pass->launch->n_blocks && !worker->machine->is_stopped;
         worker->block = pass->next_block++)
        run_block(worker->machine, worker->block);
    return NULL;
}

/* The first block tells how much work the others are, and so how many threads are worth starting.
 * A run that asks for a number of threads gets them for any work. */
static uint32_t count_workers(const ParallelPass *pass, int64_t block_cost)
{
    const Launch *launch = pass->launch;
    const uint64_t worth = (launch->n_blocks - 1) * (uint64_t)block_cost / WORK_WORTH_A_THREAD;
    uint64_t workers = pass->max_workers ? pass->max_workers : MIN(g_get_num_processors(), worth);
    workers = MIN(MIN(workers, MAX_WORKERS), launch->n_blocks - 1);
    workers = MIN(workers, MAX_MACHINE_BYTES / machine_size(launch));
    return (uint32_t)MAX(workers, 1);
}

/* False if the attempt was abandoned; it has then changed nothing. */
static bool attempt_parallel_pass(ParallelPass *pass)
{
    Launch *launch = pass->launch;
    SimtRun *run = launch->run;
    const int64_t fuel = run->fuel;
    Machine *first = parallel_machine(pass);
    first->is_alone = true;
    run->n_blocks_started = 0;
    run_block(first, 0);
    const int64_t block_cost = fuel - run->fuel + launch->warp_allowance / 2 * launch->n_warps;
    const uint32_t count = first->is_stopped ? 1 : count_workers(pass, block_cost);
    first->is_alone = count == 1;
    if (!first->is_stopped)
        proof_presume(&pass->proof, run, (launch->n_blocks - 1) * (uint64_t)block_cost);
    pass->next_block = 1 + count;
    BlockWorker workers[MAX_WORKERS];
    for (uint32_t i = 0; i < count; i++) {
        workers[i] = (BlockWorker){ pass, 1 + i, i == 0 ? first : NULL, NULL };
        if (i > 0)
            workers[i].thread = g_thread_try_new("warps", take_blocks, &workers[i], NULL);
        run->n_threads_started += workers[i].thread != NULL;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (workers[i].thread)
            g_thread_join(workers[i].thread);
        else
            take_blocks(&workers[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        machine_free(workers[i].machine);
    const bool is_kept = !atomic_exchange(&launch->is_abandoned, false);
    if (!is_kept) {
        run->fuel = fuel;
        journal_undo(run);
    }
    return is_kept;
}

/* False if the launch needs the serial pass. Three failures are worth another attempt: a proof that
 * lacked the readers of shared words, one that took an output for an input, and a budget that ran
 * out on several cores, where the place to report would depend on their timing. */
static bool run_parallel_pass(Launch *launch)
{
    ParallelPass pass = { .launch = launch, .max_workers = launch->run->options.threads };
    while (proof_begin(&pass.proof, launch)) {
        if (attempt_parallel_pass(&pass))
            return true;
        const bool ran_out = atomic_exchange(&launch->ran_out, false);
        if (!pass.proof.lacked_readers && !pass.proof.presumed_wrongly && !ran_out)
            break;
        pass.proof.keeps_readers |= pass.proof.lacked_readers;
        pass.proof.presumes_nothing |= pass.proof.presumed_wrongly;
        pass.max_workers = ran_out ? 1 : pass.max_workers;
    }
    return false;
}

/* The driver gives a cooperative launch two words of zeroed memory; the second is the barrier. */
uint64_t launch_grid_barrier(SimtRun *run, const SimtLaunch *step)
{
    if (!step->is_cooperative)
        return 0;
    if (!run->grid_barrier)
        run->grid_barrier = run_allocate(run, SPACE_GLOBAL, 8, "(the grid's barrier)", step->line);
    Array *array = run->grid_barrier;
    if (!array)
        return 0;
    array_set(array, 0, array->size, 0);
    return array->base;
}

static CodeKind kernel_code_kind(const SimtRun *run)
{
    if (run->options.watcher)
        return CODE_KERNEL_WITH_VARIABLES;
    return run->options.observe ? CODE_KERNEL_WITH_LINES : CODE_KERNEL;
}

uint32_t simt_run_static_shared(SimtRun *run, const SimtFunction *kernel)
{
    return program_code(run->program, kernel, kernel_code_kind(run))->static_shared;
}

void launch_charge(SimtRun *run, const SimtLaunch *step, int64_t cost)
{
    if (!run->options.sampling)
        run->fuel -= cost;
    if (run->fuel < 0)
        run_stop(run, VERDICT_LIMIT_EXCEEDED, step->line,
                 "Look for a loop in the launcher that never ends, and do more in each launch.",
                 "The run used up its %" PRIu64 " warp instructions at launch number %u.",
                 run->options.max_instructions, run->n_launches);
}

void launch_execute(SimtRun *run, const SimtLaunch *step, GHashTable *touched)
{
    Launch launch = launch_of(run, *step, kernel_code_kind(run));
    launch.index = run->n_launches - 1;
    launch.touched = touched;
    launch_charge(run, step,
                  LAUNCH_COST + (int64_t)(machine_size(&launch) / 512) + run->arrays->len);
    if (run->options.is_dry)
        return;
    if (run->options.sampling) {
        if (fits_interpreter(&launch))
            run->options.sampling->launch(run, step, run->options.sampling->data);
        return;
    }
    grant_allowance(&launch);
    launch.grid_barrier = launch_grid_barrier(run, step);
    journal_begin(run);
    if (fits_interpreter(&launch) &&
        (step->is_serial || step->is_search || launch.is_traced || !run_parallel_pass(&launch)))
        run_serial_pass(&launch);
}

void simt_run_call(SimtRun *run, const SimtFunction *function, const uint8_t *parameters)
{
    const SimtLaunch step = { .kernel = function,
                              .line = function->line,
                              .parameters = parameters,
                              .grid = { 1, 1, 1 },
                              .block = { 1, 1, 1 } };
    Launch launch = launch_of(run, step, CODE_HOST);
    if (fits_interpreter(&launch))
        run_serial_pass(&launch);
}
