#include "runtime/calls.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_BLOCK_Z = 64, MAX_GRID_YZ = 65535 };

/* Lesser handles name the default streams. */
enum { FIRST_STREAM = 16 };

struct Runtime {
    SimtRun *device;
    uint32_t line;
    GArray *plan;               /* of RuntimeStep */
    GHashTable *shared_opt_ins; /* a kernel, to the dynamic bytes that it may have, plus 1 */
    guint pure_steps; /* the plan's length after a launch that read only what cannot change; or 0 */
    uint32_t n_streams, n_launches;
    uint32_t n_waited; /* launches that the host has waited for */
    uint32_t n_running;
    uint64_t running[SIMT_MAX_BESIDE]; /* the streams of the launches that may be, oldest first */
};

static void step_clear(gpointer step)
{
    g_free((gpointer)((RuntimeStep *)step)->bytes);
}

Runtime *runtime_new(SimtProgram *program, const SimtOptions *options)
{
    Runtime *runtime = g_new0(Runtime, 1);
    runtime->device = simt_run_new(program, options);
    runtime->plan = g_array_new(FALSE, FALSE, sizeof(RuntimeStep));
    g_array_set_clear_func(runtime->plan, step_clear);
    runtime->shared_opt_ins = g_hash_table_new(NULL, NULL);
    return runtime;
}

void runtime_free(Runtime *runtime)
{
    if (!runtime)
        return;
    simt_run_free(runtime->device);
    g_array_unref(runtime->plan);
    g_hash_table_unref(runtime->shared_opt_ins);
    g_free(runtime);
}

SimtRun *runtime_device(const Runtime *runtime)
{
    return runtime->device;
}

Runtime *runtime_at(Runtime *runtime, uint32_t line)
{
    runtime->line = line;
    return runtime;
}

const RuntimeStep *runtime_plan(const Runtime *runtime, uint32_t *count)
{
    *count = runtime->plan->len;
    return (const RuntimeStep *)(void *)runtime->plan->data;
}

const RuntimeStep *runtime_last_step(const Runtime *runtime, StepKind kind)
{
    for (guint i = runtime->plan->len; i-- > 0;)
        if (g_array_index(runtime->plan, RuntimeStep, i).kind == kind)
            return &g_array_index(runtime->plan, RuntimeStep, i);
    return NULL;
}

/* Appends to the plan, with a copy of the step's bytes. Only a launch can overlap other work. */
static void record(Runtime *runtime, RuntimeStep step)
{
    if (step.kind != STEP_LAUNCH)
        runtime_wait(runtime);
    if (step.bytes && !run_charge_memory(runtime->device, step.size + sizeof step, runtime->line))
        return;
    step.launch.parameters = step.bytes = g_memdup2(step.bytes, step.size);
    step.launch.parameter_states = NULL;
    g_array_append_val(runtime->plan, step);
}

uint64_t runtime_allocate(Runtime *runtime, MemoryKind kind, uint64_t size, const char *name)
{
    static const Space spaces[] = {
        [MEMORY_HOST] = SPACE_HOST, [MEMORY_DEVICE] = SPACE_GLOBAL, [MEMORY_MANAGED] = SPACE_MANAGED
    };
    const Array *array = simt_memory_allocate(runtime->device, spaces[kind], size, name);
    if (array && kind != MEMORY_HOST)
        record(runtime, (RuntimeStep){ .kind = STEP_ALLOCATE, .to = array->base, .size = size });
    return array ? array->base : 0;
}

void runtime_release(Runtime *runtime, uint64_t address)
{
    Array *array = address ? simt_memory_to_free(runtime->device, address) : NULL;
    if (!array)
        return;
    if (array->space != SPACE_HOST)
        record(runtime, (RuntimeStep){ .kind = STEP_FREE, .to = address });
    run_release(runtime->device, array);
}

static bool is_host_memory(const Array *array)
{
    return array->space == SPACE_HOST || array->space == SPACE_LOCAL;
}

/* Managed memory that the host has written counts too, since a plan must carry its bytes. */
static bool holds_host_data(const Array *array)
{
    return is_host_memory(array) || array->is_host_written;
}

static void refuse_to_plan(const Runtime *runtime, const char *deed)
{
    run_stop(runtime->device, VERDICT_UNSUPPORTED, runtime->line, NULL,
             "The launcher %s, so its launches cannot be planned ahead.", deed);
}

void runtime_copy(Runtime *runtime, uint64_t to, uint64_t from, uint64_t size)
{
    SimtRun *device = runtime->device;
    const Array *source = size ? simt_memory_reach(device, from, size, "reads") : NULL;
    const Array *target = source ? simt_memory_reach(device, to, size, "writes") : NULL;
    runtime_wait(runtime);
    if (!target)
        return;
    g_autoptr(GBytes) bytes = simt_memory_copy(device, to, from, size);
    RuntimeStep step = { .kind = STEP_COPY, .to = to, .from = from, .size = size };
    if (holds_host_data(source)) {
        step.kind = STEP_UPLOAD;
        step.bytes = bytes ? g_bytes_get_data(bytes, NULL) : NULL;
    }
    if (device->options.is_dry && holds_host_data(target) && step.kind == STEP_COPY)
        refuse_to_plan(runtime, "copies results back to the host");
    else if (!is_host_memory(target))
        record(runtime, step);
}

void runtime_set(Runtime *runtime, uint64_t to, uint8_t value, uint64_t size)
{
    const Array *target = size ? simt_memory_reach(runtime->device, to, size, "writes") : NULL;
    if (target && is_host_memory(target)) {
        run_stop(runtime->device, VERDICT_OUT_OF_BOUNDS, runtime->line,
                 "Use memset for the host's memory.",
                 "The launcher gives cudaMemset %s, which is not device memory.",
                 target->source.name);
    } else if (target) {
        simt_memory_fill(runtime->device, to, value, size);
        record(runtime, (RuntimeStep){ .kind = STEP_SET, .to = to, .value = value, .size = size });
    }
}

void runtime_host_access(Runtime *runtime, const SimtHostAccess *access)
{
    Array *array = access->array;
    if (runtime->device->options.is_dry && !array->data) {
        refuse_to_plan(runtime, array->space == SPACE_GLOBAL ? "touches device memory"
                                                             : "touches managed memory");
    } else if (access->writes) {
        array->is_host_written = true;
        runtime->pure_steps = array->last_writer ? 0 : runtime->pure_steps;
    } else if (!access->is_volatile && array->last_writer > runtime->n_waited) {
        run_report(
            runtime->device, VERDICT_RACE, SEVERITY_ERROR, runtime->line, array->store_line,
            "A launch returns at once. Call cudaDeviceSynchronize() before reading what it writes.",
            "The launcher reads %s while a kernel may still be writing it.", array->source.name);
    }
}

uint64_t runtime_new_stream(Runtime *runtime)
{
    return FIRST_STREAM + runtime->n_streams++;
}

void runtime_wait(Runtime *runtime)
{
    runtime->n_running = 0;
    runtime->n_waited = runtime->n_launches;
}

/* Launches on different streams overlap if nothing lies between them. Any wait, copy, set, free or
 * launch on the default stream is taken to order all streams. */
static void find_overlaps(Runtime *runtime, SimtLaunch *launch, uint64_t stream)
{
    launch->may_overlap = stream >= FIRST_STREAM && runtime->n_streams > 1;
    if (!launch->may_overlap || runtime->n_running == SIMT_MAX_BESIDE)
        runtime->n_running = 0;
    for (uint32_t i = 0; i < runtime->n_running; i++)
        launch->beside = launch->beside << 1 | (runtime->running[i] != stream);
    if (launch->may_overlap)
        runtime->running[runtime->n_running++] = stream;
}

void runtime_allow_shared(Runtime *runtime, const SimtFunction *kernel, uint32_t bytes)
{
    const SimtDevice *device = &runtime->device->options.device;
    if (bytes > device->shared_per_block_optin)
        run_stop(runtime->device, VERDICT_BAD_LAUNCH, runtime->line, "Use smaller tiles.",
                 "The launcher asks for %u bytes of shared memory a block; the %s has %u.", bytes,
                 device->name, device->shared_per_block_optin);
    g_hash_table_insert(runtime->shared_opt_ins, (gpointer)kernel,
                        GSIZE_TO_POINTER((gsize)bytes + 1));
}

static bool is_same_size(Dim3 a, Dim3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

#define SILENT "A GPU refuses such a launch without a word, unless cudaGetLastError is checked."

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
            run, VERDICT_BAD_LAUNCH, launch->line,
            "The order is <<<grid, block>>>. For a larger tile, give each thread several "
            "elements. " SILENT,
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
    if (g.x == 0 || g.y == 0 || g.z == 0)
        run_stop(run, VERDICT_BAD_LAUNCH, launch->line,
                 "Integer division rounds down: use (n + block - 1) / block, or skip a launch that "
                 "has no work. " SILENT,
                 "%s is launched with a grid of %u x %u x %u blocks; no side may be 0.",
                 launch->kernel->source_name, g.x, g.y, g.z);
    else if (g.x > INT32_MAX || g.y > MAX_GRID_YZ || g.z > MAX_GRID_YZ)
        run_stop(run, VERDICT_BAD_LAUNCH, launch->line,
                 "Check the grid's size for a negative number. " SILENT,
                 "%s is launched with a grid of %u x %u x %u blocks; the most is %d x %d x %d.",
                 launch->kernel->source_name, g.x, g.y, g.z, INT32_MAX, MAX_GRID_YZ, MAX_GRID_YZ);
}

static void check_shared(const Runtime *runtime, const SimtLaunch *launch, uint32_t static_shared)
{
    SimtRun *run = runtime->device;
    const SimtDevice *device = &run->options.device;
    const gsize opt_in =
        GPOINTER_TO_SIZE(g_hash_table_lookup(runtime->shared_opt_ins, launch->kernel));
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
    else if (opt_in ? launch->dynamic_shared >= opt_in : total > device->shared_per_block)
        run_stop(run, VERDICT_BAD_LAUNCH, launch->line,
                 "Before the launch, call cudaFuncSetAttribute(kernel, "
                 "cudaFuncAttributeMaxDynamicSharedMemorySize, bytes). " SILENT,
                 "%s is launched with %u bytes of dynamic shared memory, but may have only %" PRIu64
                 ".",
                 name, launch->dynamic_shared,
                 (uint64_t)(opt_in ? opt_in - 1 : device->shared_per_block - static_shared));
}

/* A warm-up or a timing loop launches the same thing again. If that read nothing which could have
 * changed since, it would only store the same values again. */
static bool is_repeat(const Runtime *runtime, const SimtLaunch *launch)
{
    if (!runtime->pure_steps || runtime->pure_steps != runtime->plan->len)
        return false;
    const SimtLaunch *last = &runtime_last_step(runtime, STEP_LAUNCH)->launch;
    const uint32_t size = launch->kernel->parameter_bytes;
    return last->kernel == launch->kernel && last->dynamic_shared == launch->dynamic_shared &&
           is_same_size(last->grid, launch->grid) && is_same_size(last->block, launch->block) &&
           (size == 0 || memcmp(last->parameters, launch->parameters, size) == 0);
}

void runtime_launch(Runtime *runtime, SimtLaunch launch, uint64_t stream)
{
    SimtRun *device = runtime->device;
    const uint32_t static_shared = simt_run_static_shared(device, launch.kernel);
    launch.line = runtime->line;
    check_block(device, &launch);
    check_grid(device, &launch);
    check_shared(runtime, &launch, static_shared);
    if (!simt_run_finished(device))
        return;
    launch.is_skipped = is_repeat(runtime, &launch);
    find_overlaps(runtime, &launch, stream);
    record(runtime, (RuntimeStep){ .kind = STEP_LAUNCH,
                                   .size = launch.kernel->parameter_bytes,
                                   .bytes = launch.parameters,
                                   .launch = launch,
                                   .static_shared = static_shared });
    runtime->n_launches++;
    runtime->pure_steps = simt_run_launch(device, &launch) ? runtime->plan->len : 0;
}

uint32_t runtime_property(const Runtime *runtime, uint64_t property)
{
    const SimtDevice *device = &runtime->device->options.device;
    const uint32_t values[WT_HOST_PROPERTY_COUNT] = {
        [WT_HOST_PROPERTY_MAJOR] = device->major,
        [WT_HOST_PROPERTY_MINOR] = device->minor,
        [WT_HOST_PROPERTY_SMS] = device->sms,
        [WT_HOST_PROPERTY_MAX_THREADS_PER_BLOCK] = device->max_threads_per_block,
        [WT_HOST_PROPERTY_MAX_THREADS_PER_SM] = device->max_threads_per_sm,
        [WT_HOST_PROPERTY_REGISTERS_PER_SM] = device->registers_per_sm,
        [WT_HOST_PROPERTY_SHARED_PER_BLOCK] = device->shared_per_block,
        [WT_HOST_PROPERTY_SHARED_PER_BLOCK_OPTIN] = device->shared_per_block_optin,
        [WT_HOST_PROPERTY_SHARED_PER_SM] = device->shared_per_sm,
    };
    return property < WT_HOST_PROPERTY_COUNT ? values[property] : 0;
}
