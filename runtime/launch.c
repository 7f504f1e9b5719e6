/* Launches: the limits past which a GPU refuses one, how many blocks it holds at once, and what
 * follows when a kernel faults. */
#include "answers/occupancy.h"
#include "runtime/state.h"
#include "simt/footprint.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_BLOCK_Z = 64, MAX_GRID_YZ = 65535, MAX_IGNORED_LAUNCHES = 100000 };

/* What a kernel is taken to need when no one can ask the assembler. */
enum { USUAL_REGISTERS = 32 };

CudaError runtime_allow_shared(Runtime *runtime, const SimtFunction *kernel, uint32_t bytes)
{
    const SimtDevice *device = &runtime->device->options.device;
    const uint64_t total = (uint64_t)bytes + simt_run_static_shared(runtime->device, kernel);
    if (total > device->shared_per_block_optin)
        return runtime_misuse(runtime, CUDA_INVALID_VALUE, VERDICT_BAD_LAUNCH, "Use smaller tiles.",
                              "The %s asks for %" PRIu64
                              " bytes of shared memory a block%s; the %s has %u.",
                              run_host_noun(runtime->device), total,
                              total > bytes ? ", with what the kernel declares" : "", device->name,
                              device->shared_per_block_optin);
    g_hash_table_insert(runtime->shared_opt_ins, (gpointer)kernel,
                        GSIZE_TO_POINTER((gsize)bytes + 1));
    return CUDA_SUCCESS;
}

uint64_t runtime_most_dynamic_shared(const Runtime *runtime, const SimtFunction *kernel)
{
    const gsize opt_in = GPOINTER_TO_SIZE(g_hash_table_lookup(runtime->shared_opt_ins, kernel));
    const uint32_t unasked = runtime->device->options.device.shared_per_block;
    return opt_in ? opt_in - 1
                  : unasked - MIN(unasked, simt_run_static_shared(runtime->device, kernel));
}

/* Chips of one compute capability have the same SM. */
static SmLimits sm_limits(const SimtDevice *device)
{
    for (guint i = 0; i < device_count(); i++)
        if (device_at(i)->arch == device->major * 10 + device->minor &&
            device_at(i)->sm.register_unit)
            return device_at(i)->sm;
    return occupancy_custom_sm(device->max_threads_per_sm, 16, device->registers_per_sm,
                               device->shared_per_sm);
}

uint32_t runtime_resident_blocks(Runtime *runtime, const SimtFunction *kernel, uint32_t threads,
                                 uint64_t dynamic_shared)
{
    const SimtOptions *options = &runtime->device->options;
    if (threads == 0 || threads > options->device.max_threads_per_block ||
        dynamic_shared > runtime_most_dynamic_shared(runtime, kernel))
        return 0;
    const uint32_t registers =
        options->registers_of ? options->registers_of(kernel, options->registers_data) : 0;
    const BlockNeeds needs = { threads, registers ? registers : USUAL_REGISTERS,
                               (guint)dynamic_shared +
                                   simt_run_static_shared(runtime->device, kernel) };
    const SmLimits sm = sm_limits(&options->device);
    return occupancy_solve(&sm, needs, OCCUPANCY_HARDWARE).blocks;
}

uint32_t runtime_best_block(Runtime *runtime, const SimtFunction *kernel, uint64_t dynamic_shared,
                            uint32_t most_threads)
{
    uint32_t limit = runtime->device->options.device.max_threads_per_block;
    limit = MIN(limit, kernel->max_threads ? kernel->max_threads : limit);
    limit = MIN(limit, most_threads ? most_threads : limit);
    uint32_t best = 0, most_resident = 0;
    for (uint32_t warps = (limit + WARP_SIZE - 1) / WARP_SIZE; warps > 0; warps--) {
        const uint32_t threads = MIN(warps * WARP_SIZE, limit);
        const uint32_t resident =
            threads * runtime_resident_blocks(runtime, kernel, threads, dynamic_shared);
        best = resident > most_resident ? threads : best;
        most_resident = MAX(most_resident, resident);
    }
    return best;
}

static bool is_same_size(Dim3 a, Dim3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

#define SILENT "A GPU refuses such a launch without a word, unless cudaGetLastError is checked."

static const char *advice_on_block(const SimtLaunch *launch)
{
    const double blocks = (double)launch->grid.x * launch->grid.y * launch->grid.z;
    if (blocks >= 32 && blocks <= 1024 && (uint32_t)blocks % 32 == 0)
        return "The grid would make a good block. The order is <<<grid, block>>>. " SILENT;
    if (!launch->block.x || !launch->block.y || !launch->block.z)
        return SILENT;
    return "To cover more, launch more blocks, or give each thread several elements. " SILENT;
}

static const char *advice_on_long_grid(Dim3 grid)
{
    if ((grid.x | grid.y | grid.z) > INT32_MAX)
        return "A negative number becomes such a size. " SILENT;
    return grid.x <= MAX_GRID_YZ ? "Put the long side of the grid along x, or let each block take "
                                   "several tiles. " SILENT
                                 : "Let each block take several tiles. " SILENT;
}

static void check_block(SimtRun *run, const SimtLaunch *launch)
{
    const Dim3 b = launch->block;
    const double threads = (double)b.x * b.y * b.z;
    const uint32_t most = run->options.device.max_threads_per_block;
    const SimtFunction *kernel = launch->kernel;
    const uint32_t *required = kernel->required_threads;
    const char *name = kernel->source_name;
    if (threads == 0 || threads > MIN(most, 1024))
        run_stop(
            run, VERDICT_BAD_LAUNCH, launch->line, advice_on_block(launch),
            "%s is launched with blocks of %u x %u x %u = %.0f threads; a block holds 1 to %u.",
            name, b.x, b.y, b.z, threads, most);
    else if (b.z > MAX_BLOCK_Z)
        run_stop(run, VERDICT_BAD_LAUNCH, launch->line,
                 "Put the long side of the block along x. " SILENT,
                 "%s is launched with blockDim.z = %u; the most is %d.", name, b.z, MAX_BLOCK_Z);
    else if (kernel->max_threads && threads > kernel->max_threads)
        run_stop(run, VERDICT_BAD_LAUNCH, launch->line,
                 "Raise __launch_bounds__, or launch smaller blocks. " SILENT,
                 "%s is launched with %.0f threads a block, but its __launch_bounds__ allow %u.",
                 name, threads, kernel->max_threads);
    else if (required[0] && !is_same_size(b, (Dim3){ required[0], required[1], required[2] }))
        run_stop(run, VERDICT_BAD_LAUNCH, launch->line, SILENT,
                 "%s is launched with another block size than the one it declares.", name);
}

static void check_grid(SimtRun *run, const SimtLaunch *launch)
{
    const Dim3 g = launch->grid;
    const guint before = run->findings->len;
    const bool is_empty = g.x == 0 || g.y == 0 || g.z == 0;
    if (is_empty)
        run_stop(run, VERDICT_BAD_LAUNCH, launch->line, SILENT,
                 "%s is launched with a grid of %u x %u x %u blocks; no side may be 0.",
                 launch->kernel->source_name, g.x, g.y, g.z);
    else if (g.x > INT32_MAX || g.y > MAX_GRID_YZ || g.z > MAX_GRID_YZ)
        run_stop(run, VERDICT_BAD_LAUNCH, launch->line, advice_on_long_grid(g),
                 "%s is launched with a grid of %u x %u x %u blocks; the most is %d x %d x %d.",
                 launch->kernel->source_name, g.x, g.y, g.z, INT32_MAX, MAX_GRID_YZ, MAX_GRID_YZ);
    if (is_empty && run->findings->len > before)
        ((Finding *)run->findings->pdata[before])->facts.symptom = SYMPTOM_EMPTY_GRID;
}

static void check_shared(const Runtime *runtime, const SimtLaunch *launch, uint32_t static_shared)
{
    SimtRun *run = runtime->device;
    const SimtDevice *device = &run->options.device;
    const uint64_t allowed = runtime_most_dynamic_shared(runtime, launch->kernel);
    const uint64_t total = (uint64_t)static_shared + launch->dynamic_shared;
    const char *name = launch->kernel->source_name;
    if (static_shared > device->shared_per_block)
        run_stop(run, VERDICT_BAD_LAUNCH, launch->line,
                 "Use smaller tiles, or dynamic shared memory with cudaFuncSetAttribute.",
                 "%s declares %u bytes of shared memory; the most that can be declared is %u.",
                 name, static_shared, device->shared_per_block);
    else if (total > device->shared_per_block_optin)
        run_stop(run, VERDICT_BAD_LAUNCH, launch->line, "Use smaller tiles. " SILENT,
                 "%s is launched with %" PRIu64 " bytes of shared memory a block; the %s has %u.",
                 name, total, device->name, device->shared_per_block_optin);
    else if (launch->dynamic_shared > allowed)
        run_stop(run, VERDICT_BAD_LAUNCH, launch->line,
                 g_hash_table_contains(runtime->shared_opt_ins, launch->kernel)
                     ? "That is what cudaFuncSetAttribute asked for. " SILENT
                     : "Before the launch, call cudaFuncSetAttribute(kernel, "
                       "cudaFuncAttributeMaxDynamicSharedMemorySize, bytes). " SILENT,
                 "%s is launched with %u bytes of dynamic shared memory, but may have only %" PRIu64
                 ".",
                 name, launch->dynamic_shared, allowed);
}

/* A lab's launches are checked for this afterwards, so that its verdict need not wait for ptxas. */
static CudaError check_registers(Runtime *runtime, const SimtLaunch *launch)
{
    const SimtOptions *options = &runtime->device->options;
    const uint32_t threads = launch->block.x * launch->block.y * launch->block.z;
    if (runtime_resident_blocks(runtime, launch->kernel, threads, launch->dynamic_shared) > 0)
        return CUDA_SUCCESS;
    return runtime_misuse(runtime, CUDA_OUT_OF_RESOURCES, VERDICT_BAD_LAUNCH,
                          "Launch smaller blocks, or give the kernel __launch_bounds__. " SILENT,
                          "%s needs %u registers a thread, so a block of %u threads does not fit "
                          "in the %u registers of an SM.",
                          launch->kernel->source_name,
                          options->registers_of(launch->kernel, options->registers_data), threads,
                          options->device.registers_per_sm);
}

/* The blocks of a cooperative launch may wait for each other, so all must be resident at once. */
static CudaError check_cooperative(Runtime *runtime, const SimtLaunch *launch)
{
    const SimtDevice *device = &runtime->device->options.device;
    const uint64_t blocks = dim3_volume(launch->grid);
    const uint32_t each = runtime_resident_blocks(
        runtime, launch->kernel, launch->block.x * launch->block.y * launch->block.z,
        launch->dynamic_shared);
    if (blocks <= (uint64_t)each * device->sms)
        return CUDA_SUCCESS;
    return runtime_misuse(runtime, CUDA_TOO_MANY_BLOCKS, VERDICT_BAD_LAUNCH,
                          "Size the grid with cudaOccupancyMaxActiveBlocksPerMultiprocessor and "
                          "the number of SMs, and let each thread loop over the data.",
                          "%s is launched cooperatively with %" PRIu64
                          " blocks, but the %s holds only %u on each of its %u SMs.",
                          launch->kernel->source_name, blocks, device->name, each, device->sms);
}

/* A fault that would stop a kernel on a GPU becomes the error that later calls return. */
static void note_fault(Runtime *runtime, const SimtLaunch *launch)
{
    const GPtrArray *findings = simt_run_findings(runtime->device);
    const Verdict kind =
        findings->len ? ((const Finding *)findings->pdata[findings->len - 1])->kind : VERDICT_PASS;
    runtime->fault = kind == VERDICT_OUT_OF_BOUNDS  ? CUDA_ILLEGAL_ADDRESS
                     : kind == VERDICT_MISALIGNED   ? CUDA_MISALIGNED
                     : kind == VERDICT_WRONG_RESULT ? CUDA_ASSERT
                                                    : CUDA_SUCCESS;
    /* A GPU would go on with values that mean nothing. A native program is told that it failed. */
    if (runtime->ledger && (kind == VERDICT_UNINITIALISED_READ || kind == VERDICT_RACE ||
                            kind == VERDICT_BARRIER_DIVERGENCE || kind == VERDICT_BAD_LAUNCH))
        runtime->fault = CUDA_LAUNCH_FAILURE;
    if (runtime->fault == CUDA_ILLEGAL_ADDRESS)
        memories_blame_arguments(runtime, launch);
    if (runtime->fault)
        runtime_fail(runtime, runtime->fault);
}

static void run_on_stream(Runtime *runtime, SimtLaunch launch, Stream *stream)
{
    g_autofree char *name = g_strconcat("the launch of ", launch.kernel->source_name, NULL);
    g_autoptr(SimtFootprint) footprint = simt_footprint_new();
    launch.is_serial = stream_begin_work(runtime, stream, name);
    launch.footprint =
        runtime->may_overlap && !runtime->device->options.sampling ? footprint : NULL;
    footprint->is_only_managed = runtime->ledger && !runtime->has_streams;
    if (runtime->ledger) {
        ledger_launch(runtime, stream, &launch);
    } else {
        simt_run_launch(runtime->device, &launch);
        timeline_add_launch(runtime, stream);
    }
    stream_end_work(runtime, stream, footprint);
}

CudaError runtime_launch(Runtime *runtime, SimtLaunch launch, uint64_t stream)
{
    SimtRun *device = runtime->device;
    Stream *queue = simt_run_finished(device) ? stream_find(runtime, stream) : NULL;
    if (!queue)
        return CUDA_INVALID_HANDLE;
    const uint32_t static_shared = simt_run_static_shared(device, launch.kernel);
    launch.line = runtime->line;
    check_block(device, &launch);
    check_grid(device, &launch);
    check_shared(runtime, &launch, static_shared);
    if (!simt_run_finished(device))
        return runtime_fail(runtime, CUDA_INVALID_VALUE);
    CudaError error = runtime->ledger ? check_registers(runtime, &launch) : CUDA_SUCCESS;
    if (!error && launch.is_cooperative)
        error = check_cooperative(runtime, &launch);
    /* A native program that ignores a fault may be waiting for a result that will never come. */
    if (runtime->ledger && runtime->fault && ++runtime->n_ignored_launches > MAX_IGNORED_LAUNCHES)
        device->is_stopped = true;
    if (error || runtime->n_final_findings)
        return error;
    runtime_record(runtime, (RuntimeStep){ .kind = STEP_LAUNCH,
                                           .size = launch.kernel->parameter_bytes,
                                           .bytes = launch.parameters,
                                           .launch = launch,
                                           .static_shared = static_shared });
    run_on_stream(runtime, launch, queue);
    if (!simt_run_finished(device))
        note_fault(runtime, &launch);
    return CUDA_SUCCESS;
}
