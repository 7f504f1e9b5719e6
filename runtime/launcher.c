/* The front for an interpreted launcher. It takes the arguments of each call that
 * toolchain/host_calls.h lists from the host's thread, and passes them on. */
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

/* The arguments after the WtHostCall. */
#define ARGUMENT(index) simt_call_argument(call, (index) + 1)

static Dim3 dim3_argument(const SimtCall *call, uint32_t first)
{
    return (Dim3){ (uint32_t)ARGUMENT(first), (uint32_t)ARGUMENT(first + 1),
                   (uint32_t)ARGUMENT(first + 2) };
}

/* An allocation takes the name of the variable that is given its address, if that is known. */
static void allocate_into_pointer(const SimtCall *call, MemoryKind kind)
{
    const uint64_t pointer = ARGUMENT(0);
    const Array *variable = simt_memory_find(call->run, pointer);
    const char *name = variable && variable->size == sizeof pointer ? variable->source.name : NULL;
    const uint64_t address = runtime_allocate(runtime_of(call), kind, ARGUMENT(1),
                                              name && g_ascii_isalpha(*name) ? name : NULL);
    if (address)
        simt_memory_write(call->run, pointer, sizeof address, address);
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
static uint64_t configure(const SimtCall *call)
{
    const SimtFunction *kernel = kernel_argument(call);
    Array *buffer = kernel ? run_allocate(call->run, SPACE_HOST, kernel->parameter_bytes,
                                          "the kernel's arguments", call->line)
                           : NULL;
    if (!buffer)
        return 0;
    const SimtLaunch launch = { .kernel = kernel,
                                .grid = dim3_argument(call, 1),
                                .block = dim3_argument(call, 4),
                                .dynamic_shared = (uint32_t)ARGUMENT(7),
                                .parameters = buffer->data,
                                .parameter_states = buffer->state };
    g_hash_table_insert(((Launcher *)call->data)->configured, buffer,
                        g_memdup2(&launch, sizeof launch));
    return buffer->base;
}

static void launch_configured(const SimtCall *call)
{
    GHashTable *configured = ((Launcher *)call->data)->configured;
    Array *buffer = run_array_at(call->run, ARGUMENT(0));
    const SimtLaunch *launch = g_hash_table_lookup(configured, buffer);
    if (!launch || buffer->is_freed) {
        run_stop(call->run, VERDICT_BAD_LAUNCH, call->line, NULL,
                 "This launch has no configuration.");
        return;
    }
    runtime_launch(runtime_of(call), *launch, ARGUMENT(1));
    g_hash_table_remove(configured, buffer);
    run_release(call->run, buffer);
}

static void exit_launcher(const SimtCall *call, int32_t status)
{
    if (status != 0)
        run_stop(call->run, VERDICT_WRONG_RESULT, call->line,
                 "The code must handle every shape that the lab allows.",
                 "The launcher gives up, with exit status %d.", status);
    simt_call_exit(call);
}

static void refuse(const SimtCall *call)
{
    g_autofree char *what = simt_memory_string(call->run, ARGUMENT(0));
    if (what)
        run_stop(call->run, VERDICT_UNSUPPORTED, call->line, NULL,
                 "The interpreter does not provide %s.", what);
}

static uint64_t serve(const SimtCall *call)
{
    Runtime *runtime = runtime_of(call);
    switch ((WtHostCall)simt_call_argument(call, 0)) {
    case WT_HOST_ALLOCATE:
        allocate_into_pointer(call, MEMORY_DEVICE);
        break;
    case WT_HOST_ALLOCATE_MANAGED:
        allocate_into_pointer(call, MEMORY_MANAGED);
        break;
    case WT_HOST_FREE:
        runtime_release(runtime, ARGUMENT(0));
        break;
    case WT_HOST_COPY:
        runtime_copy(runtime, ARGUMENT(0), ARGUMENT(1), ARGUMENT(2));
        break;
    case WT_HOST_SET:
        runtime_set(runtime, ARGUMENT(0), (uint8_t)ARGUMENT(1), ARGUMENT(2));
        break;
    case WT_HOST_ALLOW_SHARED:
        runtime_allow_shared(runtime, kernel_argument(call), (uint32_t)ARGUMENT(1));
        break;
    case WT_HOST_CONFIGURE:
        return configure(call);
    case WT_HOST_LAUNCH:
        launch_configured(call);
        break;
    case WT_HOST_NEW_STREAM:
        return runtime_new_stream(runtime);
    case WT_HOST_WAIT:
        runtime_wait(runtime);
        break;
    case WT_HOST_LAST_ERROR: /* any failure has ended the run, so there is none */
        break;
    case WT_HOST_GET_PROPERTY:
        return runtime_property(runtime, ARGUMENT(0));
    case WT_HOST_EXIT:
        exit_launcher(call, (int32_t)ARGUMENT(0));
        break;
    case WT_HOST_UNSUPPORTED:
        refuse(call);
        break;
    }
    return 0;
}

static uint64_t serve_malloc(const SimtCall *call)
{
    return runtime_allocate(runtime_of(call), MEMORY_HOST, simt_call_argument(call, 0), NULL);
}

static uint64_t serve_free(const SimtCall *call)
{
    runtime_release(runtime_of(call), simt_call_argument(call, 0));
    return 0;
}

static uint64_t serve_kernel(const SimtCall *call)
{
    run_stop(
        call->run, VERDICT_UNSUPPORTED, call->line, "Make such calls in the launcher.",
        "The interpreter cannot launch kernels or call the CUDA runtime from inside a kernel.");
    return 0;
}

static SimtCallFn *find_function(const char *name, bool is_in_kernel)
{
    if (g_str_equal(name, "__wt_call"))
        return is_in_kernel ? serve_kernel : serve;
    if (is_in_kernel)
        return NULL;
    return g_str_equal(name, "malloc") ? serve_malloc
           : g_str_equal(name, "free") ? serve_free
                                       : NULL;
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
    device->host = &host;
    if (start->kernel->is_kernel)
        runtime_launch(runtime, *start, 0);
    else
        simt_run_call(device, start->kernel, start->parameters);
    device->host = NULL;
    simt_run_finish(device);
}

void runtime_run_launcher(Runtime *runtime, const SimtFunction *launcher, const uint64_t *arguments)
{
    g_autofree uint8_t *packed = g_malloc0(launcher->parameter_bytes + 1);
    for (uint32_t i = 0; i < launcher->n_parameters; i++)
        memcpy(packed + launcher->parameters[i]->offset, &arguments[i],
               MIN(launcher->parameters[i]->size, sizeof arguments[i]));
    run_program(runtime, &(SimtLaunch){ .kernel = launcher, .parameters = packed });
}

void runtime_run_kernel(Runtime *runtime, const SimtFunction *kernel, Dim3 grid, Dim3 block,
                        uint32_t dynamic_shared, const void *const *arguments)
{
    g_autofree uint8_t *packed = g_malloc0(kernel->parameter_bytes + 1);
    for (uint32_t i = 0; i < kernel->n_parameters; i++)
        memcpy(packed + kernel->parameters[i]->offset, arguments[i], kernel->parameters[i]->size);
    /* With no launcher to ask for large shared memory, take it as asked for. */
    const uint32_t most = runtime_property(runtime, WT_HOST_PROPERTY_SHARED_PER_BLOCK_OPTIN);
    runtime_allow_shared(runtime_at(runtime, kernel->line), kernel, MIN(dynamic_shared, most));
    run_program(runtime, &(SimtLaunch){ .kernel = kernel,
                                        .grid = grid,
                                        .block = block,
                                        .dynamic_shared = dynamic_shared,
                                        .parameters = packed });
}
