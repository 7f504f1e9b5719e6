/* The front for an interpreted launcher. toolchain/include declares CUDA's calls in terms of a few
 * undefined functions; this file takes their arguments from the host's thread and passes them on.
 */
#include "runtime/calls.h"

#include <string.h>

typedef struct {
    Runtime *runtime;
    GHashTable *configured; /* the array of a launch's arguments, to its SimtLaunch */
} Launcher;

static Runtime *runtime_of(const SimtCall *call)
{
    return runtime_at(((Launcher *)call->data)->runtime, call->line);
}

#define ARGUMENT(index) simt_call_argument(call, index)

static uint64_t serve_malloc(const SimtCall *call)
{
    return runtime_allocate(runtime_of(call), MEMORY_HOST, ARGUMENT(0), NULL);
}

/* An allocation takes the name of the variable that is given its address, if that is known. */
static uint64_t allocate_into_pointer(const SimtCall *call, MemoryKind kind)
{
    const uint64_t pointer = ARGUMENT(0);
    const Array *variable = simt_memory_find(call->run, pointer);
    const char *name = variable && variable->size == sizeof pointer ? variable->source.name : NULL;
    const uint64_t address = runtime_allocate(runtime_of(call), kind, ARGUMENT(1),
                                              name && g_ascii_isalpha(*name) ? name : NULL);
    if (address)
        simt_memory_write(call->run, pointer, sizeof address, address);
    return 0;
}

static uint64_t serve_device_malloc(const SimtCall *call)
{
    return allocate_into_pointer(call, MEMORY_DEVICE);
}

static uint64_t serve_managed_malloc(const SimtCall *call)
{
    return allocate_into_pointer(call, MEMORY_MANAGED);
}

static uint64_t serve_free(const SimtCall *call)
{
    runtime_release(runtime_of(call), ARGUMENT(0));
    return 0;
}

static uint64_t serve_copy(const SimtCall *call)
{
    runtime_copy(runtime_of(call), ARGUMENT(0), ARGUMENT(1), ARGUMENT(2));
    return 0;
}

static uint64_t serve_set(const SimtCall *call)
{
    runtime_set(runtime_of(call), ARGUMENT(0), (uint8_t)ARGUMENT(1), ARGUMENT(2));
    return 0;
}

static const SimtFunction *kernel_argument(const SimtCall *call)
{
    const SimtFunction *kernel = simt_program_kernel_at(call->run->program, ARGUMENT(0));
    if (!kernel)
        run_stop(call->run, VERDICT_COMPILE_ERROR, call->line,
                 "Write __global__ before the kernel's definition.",
                 "Only a __global__ function can be launched, and this is not one.");
    return kernel;
}

/* <<<>>> asks for a buffer, fills it with the arguments, and launches it. */
static uint64_t serve_configure(const SimtCall *call)
{
    const SimtFunction *kernel = kernel_argument(call);
    Array *buffer = kernel ? run_allocate(call->run, SPACE_HOST, kernel->parameter_bytes,
                                          "the kernel's arguments", call->line)
                           : NULL;
    if (!buffer)
        return 0;
    const SimtLaunch launch = { .kernel = kernel,
                                .grid = simt_call_dim3(call, 1),
                                .block = simt_call_dim3(call, 2),
                                .dynamic_shared = (uint32_t)ARGUMENT(3),
                                .parameters = buffer->data,
                                .parameter_states = buffer->state };
    g_hash_table_insert(((Launcher *)call->data)->configured, buffer,
                        g_memdup2(&launch, sizeof launch));
    return buffer->base;
}

static uint64_t serve_launch(const SimtCall *call)
{
    GHashTable *configured = ((Launcher *)call->data)->configured;
    Array *buffer = run_array_at(call->run, ARGUMENT(0));
    const SimtLaunch *launch = g_hash_table_lookup(configured, buffer);
    if (!launch || buffer->is_freed) {
        run_stop(call->run, VERDICT_BAD_LAUNCH, call->line, NULL,
                 "This launch has no configuration.");
        return 0;
    }
    runtime_launch(runtime_of(call), *launch, ARGUMENT(1));
    g_hash_table_remove(configured, buffer);
    run_release(call->run, buffer);
    return 0;
}

static uint64_t serve_new_stream(const SimtCall *call)
{
    return runtime_new_stream(runtime_of(call));
}

static uint64_t serve_wait(const SimtCall *call)
{
    runtime_wait(runtime_of(call));
    return 0;
}

static uint64_t serve_allow_shared(const SimtCall *call)
{
    const SimtFunction *kernel = kernel_argument(call);
    if (kernel)
        runtime_allow_shared(runtime_of(call), kernel, (uint32_t)ARGUMENT(1));
    return 0;
}

static uint64_t serve_property(const SimtCall *call)
{
    return runtime_property(runtime_of(call), ARGUMENT(0));
}

static uint64_t serve_exit(const SimtCall *call)
{
    const int32_t status = (int32_t)ARGUMENT(0);
    if (status != 0)
        run_stop(call->run, VERDICT_WRONG_RESULT, call->line,
                 "The code must handle every shape that the lab allows.",
                 "The launcher gives up, with exit status %d.", status);
    simt_call_exit(call);
    return 0;
}

static uint64_t serve_unsupported(const SimtCall *call)
{
    g_autofree char *what = simt_memory_string(call->run, ARGUMENT(0));
    if (what)
        run_stop(call->run, VERDICT_UNSUPPORTED, call->line, NULL,
                 "The interpreter does not provide %s.", what);
    return 0;
}

/* Any failure ends the run with a finding, so there is never an error left to fetch. */
static uint64_t serve_last_error(G_GNUC_UNUSED const SimtCall *call)
{
    return 0;
}

static uint64_t refuse_in_kernel(const SimtCall *call)
{
    run_stop(
        call->run, VERDICT_UNSUPPORTED, call->line, "Make such calls in the launcher.",
        "The interpreter cannot launch kernels or call the CUDA runtime from inside a kernel.");
    return 0;
}

static SimtCallFn *find_function(const char *name, bool is_in_kernel)
{
    static const struct {
        const char *name;
        SimtCallFn *in_launcher, *in_kernel; /* NULL for the device's own */
    } functions[] = {
        { "malloc", serve_malloc, NULL },
        { "free", serve_free, NULL },
        { "__wt_unsupported", serve_unsupported, serve_unsupported },
        { "__cudaCDP2GetParameterBufferV2", serve_configure, refuse_in_kernel },
        { "__cudaCDP2LaunchDeviceV2", serve_launch, refuse_in_kernel },
        { "__cudaCDP2GetLastError", serve_last_error, refuse_in_kernel },
        { "__cudaCDP2PeekAtLastError", serve_last_error, refuse_in_kernel },
        { "__cudaCDP2Malloc", serve_device_malloc, refuse_in_kernel },
        { "__cudaCDP2Free", serve_free, refuse_in_kernel },
        { "__cudaCDP2MemcpyAsync", serve_copy, refuse_in_kernel },
        { "__cudaCDP2MemsetAsync", serve_set, refuse_in_kernel },
        { "__wt_memcpy", serve_copy, refuse_in_kernel },
        { "__wt_memset", serve_set, refuse_in_kernel },
        { "__wt_malloc_managed", serve_managed_malloc, refuse_in_kernel },
        { "__wt_set_max_shared", serve_allow_shared, refuse_in_kernel },
        { "__wt_device_property", serve_property, refuse_in_kernel },
        { "__wt_new_stream", serve_new_stream, refuse_in_kernel },
        { "__wt_join_streams", serve_wait, refuse_in_kernel },
        { "__wt_exit", serve_exit, refuse_in_kernel },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        if (g_str_equal(functions[i].name, name))
            return is_in_kernel ? functions[i].in_kernel : functions[i].in_launcher;
    return NULL;
}

static void on_access(const SimtHostAccess *access, void *launcher)
{
    runtime_host_access(runtime_at(((Launcher *)launcher)->runtime, access->line), access);
}

/* Runs `start`, which is a kernel's launch or else names the launcher, as the whole program. */
static void run_program(Runtime *runtime, const SimtLaunch *start)
{
    SimtRun *device = runtime_device(runtime);
    g_autoptr(GHashTable) configured = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Launcher launcher = { runtime, configured };
    const SimtHost host = { find_function, on_access, &launcher };
    if (!simt_run_finished(device))
        return;
    simt_run_set_host(device, &host);
    if (start->kernel->is_kernel)
        runtime_launch(runtime, *start, 0);
    else
        simt_run_call(device, start->kernel, start->parameters);
    simt_run_set_host(device, NULL);
    simt_run_finish(device);
}

void runtime_run_launcher(Runtime *runtime, const SimtFunction *launcher, const uint64_t *arguments)
{
    g_autofree uint8_t *packed = g_malloc0(launcher->parameter_bytes + 1);
    for (uint32_t i = 0; i < launcher->n_parameters; i++)
        memcpy(packed + launcher->parameter_offsets[i], &arguments[i],
               MIN(launcher->parameter_sizes[i], sizeof arguments[i]));
    run_program(runtime, &(SimtLaunch){ .kernel = launcher, .parameters = packed });
}

void runtime_run_kernel(Runtime *runtime, const SimtFunction *kernel, Dim3 grid, Dim3 block,
                        uint32_t dynamic_shared, const void *const *arguments)
{
    g_autofree uint8_t *packed = g_malloc0(kernel->parameter_bytes + 1);
    for (uint32_t i = 0; i < kernel->n_parameters; i++)
        memcpy(packed + kernel->parameter_offsets[i], arguments[i], kernel->parameter_sizes[i]);
    /* With no launcher to ask for large shared memory, take it as asked for. */
    const uint32_t most = runtime_property(runtime, HOST_PROPERTY_SHARED_PER_BLOCK_OPTIN);
    runtime_allow_shared(runtime_at(runtime, kernel->line), kernel, MIN(dynamic_shared, most));
    run_program(runtime, &(SimtLaunch){ .kernel = kernel,
                                        .grid = grid,
                                        .block = block,
                                        .dynamic_shared = dynamic_shared,
                                        .parameters = packed });
}
