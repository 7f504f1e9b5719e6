/* The front for an interpreted launcher. It takes the arguments of each call that
 * toolchain/host_calls.h lists from the host's thread, and passes them on. */
#include "runtime/calls.h"

#include <string.h>

typedef struct {
    Runtime *runtime;
    GHashTable *configured; /* the array of a launch's arguments, to its SimtLaunch */
    Transfer rows;          /* the pitches and rows of the next copy or set; 0s if it has none */
    bool has_rows;
} Launcher;

static Runtime *runtime_of(const SimtCall *call)
{
    return runtime_begin_call(((Launcher *)call->data)->runtime, call->line);
}

/* The arguments after the WtHostCall. */
#define ARGUMENT(index) simt_call_argument(call, (index) + 1)

static Dim3 dim3_argument(const SimtCall *call, uint32_t first)
{
    return (Dim3){ (uint32_t)ARGUMENT(first), (uint32_t)ARGUMENT(first + 1),
                   (uint32_t)ARGUMENT(first + 2) };
}

/* Gives a call's result to the launcher, at the address in an argument. */
static CudaError give(const SimtCall *call, uint32_t index, uint32_t size, uint64_t value)
{
    return runtime_give(runtime_of(call), ARGUMENT(index), size, value);
}

/* An allocation takes the name of the variable that is given its address, if that is known. */
static CudaError allocate(const SimtCall *call)
{
    const Array *pointer = simt_memory_find(call->run, ARGUMENT(0));
    const char *name = pointer && pointer->size == sizeof(uint64_t) ? pointer->source.name : NULL;
    uint64_t address = 0;
    const CudaError error = runtime_allocate(
        runtime_of(call), MIN(ARGUMENT(2), WT_MEMORY_STREAM_ORDERED), ARGUMENT(1), ARGUMENT(3),
        name && g_ascii_isalpha(*name) ? &pointer->source : NULL, &address);
    return error ? error : give(call, 0, sizeof address, address);
}

static Transfer transfer_arguments(const SimtCall *call)
{
    Launcher *launcher = call->data;
    const uint64_t width = ARGUMENT(2);
    Transfer transfer = launcher->has_rows
                            ? launcher->rows
                            : (Transfer){ .rows = 1, .to_pitch = width, .from_pitch = width };
    launcher->has_rows = false;
    transfer.to = ARGUMENT(0);
    transfer.from = ARGUMENT(1);
    transfer.width = width;
    transfer.direction = (uint32_t)ARGUMENT(3);
    transfer.is_async = ARGUMENT(4);
    transfer.stream = ARGUMENT(5);
    return transfer;
}

static CudaError copy_or_set(const SimtCall *call, WtHostCall which)
{
    const Transfer transfer = transfer_arguments(call);
    double value = 0;
    memcpy(&value, &transfer.from, sizeof value);
    if (which == WT_HOST_SET)
        return runtime_set(runtime_of(call), &transfer, value);
    if (which == WT_HOST_COPY)
        return runtime_copy(runtime_of(call), &transfer);
    return runtime_copy_symbol(runtime_of(call), transfer, which == WT_HOST_COPY_TO_SYMBOL,
                               ARGUMENT(6));
}

static CudaError look_up(const SimtCall *call, WtHostCall which)
{
    uint64_t address = 0, size = 0;
    const CudaError error =
        which == WT_HOST_DEVICE_POINTER
            ? runtime_device_pointer(runtime_of(call), ARGUMENT(1), &address)
            : runtime_find_symbol(runtime_of(call), ARGUMENT(1), &address, &size);
    return error ? error
                 : give(call, 0, sizeof size, which == WT_HOST_SYMBOL_SIZE ? size : address);
}

static CudaError elapsed_time(const SimtCall *call)
{
    float milliseconds = 0;
    uint32_t bits = 0;
    const CudaError error =
        runtime_elapsed_time(runtime_of(call), ARGUMENT(1), ARGUMENT(2), &milliseconds);
    memcpy(&bits, &milliseconds, sizeof bits);
    const CudaError given = give(call, 0, sizeof bits, bits);
    return error ? error : given;
}

static const SimtFunction *kernel_argument(const SimtCall *call, uint32_t index)
{
    const SimtFunction *kernel = simt_program_kernel_at(call->run->program, ARGUMENT(index));
    if (!kernel)
        run_stop(call->run, VERDICT_COMPILE_ERROR, call->line,
                 "Write __global__ before the kernel's definition.",
                 "Only a __global__ function can be launched, and this is not one.");
    return kernel;
}

static CudaError allow_shared(const SimtCall *call)
{
    const SimtFunction *kernel = kernel_argument(call, 0);
    return kernel ? runtime_allow_shared(runtime_of(call), kernel, (uint32_t)ARGUMENT(1))
                  : CUDA_INVALID_VALUE;
}

static CudaError resident_blocks(const SimtCall *call)
{
    const SimtFunction *kernel = kernel_argument(call, 1);
    if (!kernel)
        return CUDA_INVALID_VALUE;
    return give(
        call, 0, sizeof(int32_t),
        runtime_resident_blocks(runtime_of(call), kernel, (uint32_t)ARGUMENT(2), ARGUMENT(3)));
}

static CudaError best_block(const SimtCall *call)
{
    Runtime *runtime = runtime_of(call);
    const SimtFunction *kernel = kernel_argument(call, 2);
    if (!kernel)
        return CUDA_INVALID_VALUE;
    const uint32_t threads =
        runtime_best_block(runtime, kernel, ARGUMENT(3), (uint32_t)ARGUMENT(4));
    const uint32_t blocks = runtime_resident_blocks(runtime, kernel, threads, ARGUMENT(3)) *
                            runtime_property(runtime, WT_HOST_PROPERTY_SMS);
    const CudaError error = give(call, 0, sizeof blocks, blocks);
    return error ? error : give(call, 1, sizeof threads, threads);
}

/* <<<>>> asks for a buffer, fills it with the arguments, and launches it. */
static uint64_t configure(const SimtCall *call)
{
    const SimtFunction *kernel = kernel_argument(call, 0);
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

/* cudaLaunchKernel is given an array with the address of each argument. */
static bool gather_arguments(SimtRun *run, const SimtFunction *kernel, uint64_t addresses,
                             const Array *buffer)
{
    for (uint32_t i = 0; i < kernel->n_parameters && simt_run_finished(run); i++) {
        const PtxVariable *parameter = kernel->parameters[i];
        const uint64_t from = simt_memory_read(run, addresses + i * sizeof from, sizeof from);
        if (simt_run_finished(run))
            simt_memory_load(run, from, (uint32_t)parameter->size, buffer->data + parameter->offset,
                             buffer->state + parameter->offset);
    }
    return simt_run_finished(run);
}

static CudaError launch_configured(const SimtCall *call)
{
    GHashTable *configured = ((Launcher *)call->data)->configured;
    Array *buffer = run_array_at(call->run, ARGUMENT(0));
    SimtLaunch *launch = g_hash_table_lookup(configured, buffer);
    if (!launch || buffer->is_freed) {
        run_stop(call->run, VERDICT_BAD_LAUNCH, call->line, NULL,
                 "This launch has no configuration.");
        return CUDA_INVALID_VALUE;
    }
    if (ARGUMENT(2) && !gather_arguments(call->run, launch->kernel, ARGUMENT(2), buffer))
        return CUDA_INVALID_VALUE;
    launch->is_cooperative = ARGUMENT(3);
    const CudaError error = runtime_launch(runtime_of(call), *launch, ARGUMENT(1));
    g_hash_table_remove(configured, buffer);
    run_release(call->run, buffer);
    return error;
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

static CudaError serve_cuda_call(const SimtCall *call, WtHostCall which)
{
    Runtime *runtime = runtime_of(call);
    const uint64_t first = ARGUMENT(0), second = ARGUMENT(1);
    switch (which) {
    case WT_HOST_ALLOCATE:
        return allocate(call);
    case WT_HOST_FREE:
        return runtime_release(runtime, MIN(second, WT_MEMORY_STREAM_ORDERED), first, ARGUMENT(2));
    case WT_HOST_COPY:
    case WT_HOST_COPY_TO_SYMBOL:
    case WT_HOST_COPY_FROM_SYMBOL:
    case WT_HOST_SET:
        return copy_or_set(call, which);
    case WT_HOST_SYMBOL_ADDRESS:
    case WT_HOST_SYMBOL_SIZE:
    case WT_HOST_DEVICE_POINTER:
        return look_up(call, which);
    case WT_HOST_ALLOW_SHARED:
        return allow_shared(call);
    case WT_HOST_RESIDENT_BLOCKS:
        return resident_blocks(call);
    case WT_HOST_BEST_BLOCK:
        return best_block(call);
    case WT_HOST_LAUNCH:
        return launch_configured(call);
    case WT_HOST_DESTROY_STREAM:
        return runtime_destroy_stream(runtime, first);
    case WT_HOST_SYNCHRONISE_STREAM:
    case WT_HOST_QUERY_STREAM:
        return runtime_synchronise_stream(runtime, first, which == WT_HOST_QUERY_STREAM);
    case WT_HOST_CREATE_EVENT:
        return give(call, 0, sizeof first, runtime_create_event(runtime, (uint32_t)second));
    case WT_HOST_DESTROY_EVENT:
        return runtime_destroy_event(runtime, first);
    case WT_HOST_SYNCHRONISE_EVENT:
    case WT_HOST_QUERY_EVENT:
        return runtime_synchronise_event(runtime, first, which == WT_HOST_QUERY_EVENT);
    case WT_HOST_RECORD_EVENT:
        return runtime_record_event(runtime, first, second);
    case WT_HOST_WAIT_FOR_EVENT:
        return runtime_wait_for_event(runtime, first, second);
    case WT_HOST_ELAPSED_TIME:
        return elapsed_time(call);
    case WT_HOST_SYNCHRONISE:
        return runtime_synchronise(runtime);
    case WT_HOST_CHOOSE_DEVICE:
        return runtime_choose_device(runtime, (int32_t)first);
    default:
        return CUDA_NOT_SUPPORTED;
    }
}

static uint64_t serve(const SimtCall *call)
{
    Launcher *launcher = call->data;
    const WtHostCall which = (WtHostCall)simt_call_argument(call, 0);
    switch (which) {
    case WT_HOST_CONFIGURE:
        return configure(call);
    case WT_HOST_GET_PROPERTY:
        return runtime_property(launcher->runtime, ARGUMENT(0));
    case WT_HOST_LAST_ERROR:
        return runtime_last_error(launcher->runtime, ARGUMENT(0));
    case WT_HOST_ROWS:
        launcher->rows =
            (Transfer){ .to_pitch = ARGUMENT(0), .from_pitch = ARGUMENT(1), .rows = ARGUMENT(2) };
        launcher->has_rows = true;
        return 0;
    case WT_HOST_EXIT:
        exit_launcher(call, (int32_t)ARGUMENT(0));
        return 0;
    case WT_HOST_UNSUPPORTED:
        refuse(call);
        return 0;
    default:
        return runtime_end_call(launcher->runtime, serve_cuda_call(call, which));
    }
}

static uint64_t serve_create_stream(const SimtCall *call)
{
    Runtime *runtime = runtime_of(call);
    const uint64_t stream = runtime_create_stream(runtime, (uint32_t)simt_call_argument(call, 1));
    return runtime_end_call(
        runtime, runtime_give(runtime, simt_call_argument(call, 0), sizeof stream, stream));
}

static uint64_t serve_malloc(const SimtCall *call)
{
    uint64_t address = 0;
    runtime_allocate(runtime_of(call), WT_MEMORY_PAGEABLE, simt_call_argument(call, 0), 0, NULL,
                     &address);
    return address;
}

static uint64_t serve_free(const SimtCall *call)
{
    return runtime_release(runtime_of(call), WT_MEMORY_PAGEABLE, simt_call_argument(call, 0), 0);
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
    if (g_str_equal(name, "__wt_create_stream"))
        return is_in_kernel ? serve_kernel : serve_create_stream;
    if (is_in_kernel)
        return NULL;
    return g_str_equal(name, "malloc") ? serve_malloc
           : g_str_equal(name, "free") ? serve_free
                                       : NULL;
}

static void on_access(const SimtHostAccess *access, void *launcher)
{
    runtime_host_access(runtime_begin_call(((Launcher *)launcher)->runtime, access->line), access);
}

/* Runs `start`, which is a kernel's launch or else names the launcher, as the whole program. */
static void run_program(Runtime *runtime, const SimtLaunch *start)
{
    SimtRun *device = runtime_device(runtime);
    g_autoptr(GHashTable) configured = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Launcher launcher = { .runtime = runtime, .configured = configured };
    const SimtHost host = { find_function, on_access, &launcher };
    if (!simt_run_finished(device))
        return;
    const PtxModule *module = device->program->module;
    for (uint32_t i = 0; i < module->n_functions; i++)
        if (g_str_equal(module->functions[i]->name, "__wt_create_stream"))
            runtime_expect_streams(runtime);
    device->host = &host;
    if (start->kernel->is_kernel)
        runtime_launch(runtime, *start, 0);
    else
        simt_run_call(device, start->kernel, start->parameters);
    device->host = NULL;
    runtime_end_program(runtime);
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
    const uint32_t declared = simt_run_static_shared(runtime_device(runtime), kernel);
    runtime_begin_call(runtime, kernel->line);
    if ((uint64_t)declared + dynamic_shared <= most)
        runtime_allow_shared(runtime, kernel, dynamic_shared);
    run_program(runtime, &(SimtLaunch){ .kernel = kernel,
                                        .grid = grid,
                                        .block = block,
                                        .dynamic_shared = dynamic_shared,
                                        .parameters = packed });
}
