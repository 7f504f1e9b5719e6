/* Runs a kernel's grid, or the host's one thread. */
#include "simt/host.h"
#include "simt/machine/machine.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_MACHINE_BYTES = 256 << 20, /* over all cores */
    LAUNCH_COST = 2000,
    WORK_WORTH_A_THREAD = 50000, /* instructions */
    MAX_WORKERS = 64,
    MAX_ALLOWED_WARPS = 1 << 21, /* in a run */
};

static Launch launch_of(SimtRun *run, SimtLaunch step, CodeKind kind)
{
    const PtxFunction *function = program_syntax(run->program, step.kernel);
    const uint32_t threads = step.block.x * step.block.y * step.block.z;
    return (Launch){
        .run = run,
        .code = program_code(run->program, function, kind),
        .step = step,
        .n_threads = threads,
        .n_warps = (threads + WARP_SIZE - 1) / WARP_SIZE,
        .n_blocks = (uint64_t)step.grid.x * step.grid.y * step.grid.z,
        .is_host = kind == CODE_HOST,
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
    else if (launch->n_blocks > most_warps / launch->n_warps && !launch->warp_allowance)
        run_stop(
            run, VERDICT_LIMIT_EXCEEDED, launch->step.line,
            "Size the grid from the problem: (n + block - 1) / block blocks in each direction.",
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

/* When the launch started that came `back` launches before the previous one. */
static uint32_t earlier_start(const Launch *launch, uint32_t back)
{
    return launch->run->start_times[(launch->index - 1 - back) % SIMT_MAX_BESIDE];
}

bool launch_overlaps(const Launch *launch, uint32_t time)
{
    uint32_t back = 0;
    while (earlier_start(launch, back) > time)
        back++;
    return launch->step.beside >> back & 1;
}

static void run_carefully(Launch *launch)
{
    launch->start_time = launch->overlap_time = ++launch->run->time;
    for (uint32_t back = 0; back < SIMT_MAX_BESIDE; back++)
        if (launch->step.beside >> back & 1)
            launch->overlap_time = earlier_start(launch, back);
    Machine *machine = machine_new(launch, true);
    for (uint64_t block = 0; block < launch->n_blocks && !machine->is_stopped; block++)
        machine_run_block(machine, block);
    if (launch->is_host)
        launch->run->launcher_instructions += counts_instructions(&machine->counts, launch->code);
    else
        counts_add_to_run(&machine->counts, launch->code, launch->run);
    machine_free(machine);
}

static gpointer take_blocks(gpointer data)
{
    Machine *machine = data;
    Launch *launch = machine->launch;
    for (uint64_t block = 0;
         !machine->is_stopped && (block = launch->next_block++) < launch->n_blocks;)
        machine_run_block(machine, block);
    return machine;
}

static gpointer start_worker(gpointer launch)
{
    return take_blocks(machine_new(launch, false));
}

/* The first block tells how much work the others are. */
static uint32_t extra_workers(const Launch *launch, int64_t block_cost)
{
    const uint32_t asked = launch->is_serial ? 1 : launch->run->options.threads;
    uint64_t workers = MIN(asked ? asked : g_get_num_processors(), MAX_WORKERS);
    workers = MIN(workers, launch->n_blocks - 1);
    workers = MIN(workers, MAX_MACHINE_BYTES / machine_size(launch));
    workers = MIN(workers, (launch->n_blocks - 1) * (uint64_t)block_cost / WORK_WORTH_A_THREAD);
    return workers > 1 ? (uint32_t)workers - 1 : 0;
}

/* False if the pass was abandoned; it has then changed nothing. */
static bool try_quickly(Launch *launch, bool *lacked_readers)
{
    SimtRun *run = launch->run;
    const int64_t fuel = run->fuel;
    if (run->options.observe ||
        !screen_begin_launch(run, launch->n_blocks * launch->n_warps * WARP_SIZE,
                             &launch->first_owner))
        return false;
    Machine *machines[MAX_WORKERS] = { machine_new(launch, false) };
    GThread *threads[MAX_WORKERS] = { NULL };
    machines[0]->is_alone = true;
    machine_run_block(machines[0], launch->next_block++);
    const int64_t block_cost = fuel - run->fuel + launch->warp_allowance / 2 * launch->n_warps;
    const uint32_t extra = machines[0]->is_stopped ? 0 : extra_workers(launch, block_cost);
    machines[0]->is_alone = extra == 0;
    for (uint32_t i = 1; i <= extra; i++)
        threads[i] = g_thread_try_new("warps", start_worker, launch, NULL);
    take_blocks(machines[0]);
    for (uint32_t i = 1; i <= extra; i++)
        machines[i] = threads[i] ? g_thread_join(threads[i]) : NULL;

    bool is_pure = !launch->is_abandoned;
    for (uint32_t i = 0; i <= extra; i++) {
        if (!machines[i])
            continue;
        is_pure &= !machines[i]->screen.read_writable;
        *lacked_readers |= machines[i]->screen.lacked_readers;
        screen_end_launch(&machines[i]->screen, run, launch->is_abandoned);
        if (!launch->is_abandoned)
            counts_add_to_run(&machines[i]->counts, launch->code, run);
        machine_free(machines[i]);
    }
    launch->is_pure = is_pure;
    if (launch->is_abandoned)
        run->fuel = fuel;
    return !launch->is_abandoned;
}

/* False if the launch needs the careful pass. */
static bool run_quickly(Launch *launch)
{
    for (;;) {
        bool lacked_readers = false;
        if (try_quickly(launch, &lacked_readers))
            return true;
        if (!lacked_readers && !launch->ran_out)
            return false;
        launch->keeps_readers |= lacked_readers;
        launch->is_serial |= launch->ran_out;
        launch->is_abandoned = launch->ran_out = false;
        launch->next_block = 0;
    }
}

static CodeKind kernel_code_kind(const SimtRun *run)
{
    return run->options.observe ? CODE_OBSERVED_KERNEL : CODE_KERNEL;
}

uint32_t simt_run_static_shared(SimtRun *run, const SimtFunction *kernel)
{
    return program_code(run->program, program_syntax(run->program, kernel), kernel_code_kind(run))
        ->static_shared;
}

bool simt_run_launch(SimtRun *run, const SimtLaunch *step)
{
    Launch launch = launch_of(run, *step, kernel_code_kind(run));
    launch.index = run->n_launches++;
    run->start_times[launch.index % SIMT_MAX_BESIDE] = run->time + 1;
    run->fuel -= LAUNCH_COST + (int64_t)(machine_size(&launch) / 512) + run->arrays->len;
    if (run->fuel < 0)
        run_stop(run, VERDICT_LIMIT_EXCEEDED, step->line,
                 "Look for a loop in the launcher that never ends, and do more in each launch.",
                 "The run used up its %" PRIu64 " warp instructions at launch number %u.",
                 run->options.max_instructions, run->n_launches);
    if (step->is_skipped || run->options.is_dry)
        return step->is_skipped;
    grant_allowance(&launch);
    if (fits_interpreter(&launch) && (step->may_overlap || !run_quickly(&launch)))
        run_carefully(&launch);
    return launch.is_pure;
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
        run_carefully(&launch);
}
