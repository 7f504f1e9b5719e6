/* The calls that launch a kernel, or ask about one. */
#include "libcudart/launches.h"

#include "libcudart/modules.h"
#include "libcudart/signals.h"

typedef struct {
    const void *function;
    SimtLaunch launch;
    uint8_t parameters[];
} PackedLaunch;

static CudaError run_launch(Runtime *runtime, uint64_t stream, const void *data)
{
    const PackedLaunch *packed = data;
    SimtLaunch launch = packed->launch;
    launch.kernel = modules_kernel(packed->function);
    launch.parameters = packed->parameters;
    signals_watch_launch(&launch);
    const CudaError error = runtime_launch(runtime, launch, stream);
    children_launch(runtime, stream);
    signals_watch_launch(NULL);
    return error;
}

StreamJob launch_work(const LaunchRequest *request, bool is_cooperative)
{
    const SimtFunction *kernel = modules_kernel(request->function);
    if (!kernel)
        return (StreamJob){ 0 };
    if (kernel->n_parameters > 0 && !request->arguments)
        call_refuse("a launch whose arguments are not in kernelParams");
    const size_t size = sizeof(PackedLaunch) + kernel->parameter_bytes;
    PackedLaunch *packed = g_malloc0(size);
    packed->function = request->function;
    packed->launch = (SimtLaunch){ .grid = request->grid,
                                   .block = request->block,
                                   .dynamic_shared = request->dynamic_shared,
                                   .is_cooperative = is_cooperative };
    for (uint32_t i = 0; i < kernel->n_parameters; i++)
        memcpy(packed->parameters + kernel->parameters[i]->offset, request->arguments[i],
               kernel->parameters[i]->size);
    return (StreamJob){ run_launch, packed, size };
}

static CudaError launch(Runtime *runtime, LaunchRequest request, size_t dynamic_shared,
                        const void *stream, bool is_cooperative)
{
    request.dynamic_shared = (unsigned)MIN(dynamic_shared, UINT32_MAX);
    const StreamJob work = launch_work(&request, is_cooperative);
    g_autofree const void *data = work.data;
    return data ? work_submit(runtime, address_of(stream), work) : CUDA_INVALID_FUNCTION;
}

/* ---- <<<>>> ----
 *
 * nvcc makes that into three calls: one on the launch's own line that saves the configuration, and
 * then, in a function of its making, one that takes it back and one that launches. An argument may
 * launch a kernel itself, so configurations form a stack. */

typedef struct {
    Dim3 grid, block;
    size_t dynamic_shared;
    void *stream;
    uint32_t line;
} Configuration;

enum { MAX_CONFIGURATIONS = 16 };

static _Thread_local Configuration configurations[MAX_CONFIGURATIONS];
static _Thread_local uint32_t n_configurations, launching_line;

EXPORT(unsigned, __cudaPushCallConfiguration, Dim3 grid, Dim3 block, size_t dynamic_shared,
       void *stream)
{
    CALL_BEGIN();
    configurations[n_configurations++ % MAX_CONFIGURATIONS] =
        (Configuration){ grid, block, dynamic_shared, stream, call_line() };
    call_leave();
    return 0;
}

CUDA_CALL(__cudaPopCallConfiguration, Dim3 *grid, Dim3 *block, size_t *dynamic_shared,
          void **stream)
{
    if (n_configurations == 0)
        return CUDA_INVALID_CONFIGURATION;
    const Configuration *saved = &configurations[--n_configurations % MAX_CONFIGURATIONS];
    *grid = saved->grid;
    *block = saved->block;
    *dynamic_shared = saved->dynamic_shared;
    *stream = saved->stream;
    launching_line = saved->line;
    return CUDA_SUCCESS;
}

/* A cudaKernel_t is the host's address of the kernel. */
CUDA_CALL(__cudaGetKernel, const void **kernel, const void *function)
{
    *kernel = function;
    return CUDA_SUCCESS;
}

#define LAUNCH_CALL(name, is_cooperative)                                                       \
    CUDA_CALL(name, const void *function, Dim3 grid, Dim3 block, void **arguments,              \
              size_t dynamic_shared, void *stream)                                              \
    {                                                                                           \
        Runtime *runtime = call_begin(__builtin_return_address(0), launching_line);             \
        launching_line = 0;                                                                     \
        return call_end(launch(runtime, (LaunchRequest){ function, grid, block, 0, arguments }, \
                               dynamic_shared, stream, is_cooperative));                        \
    }
LAUNCH_CALL(__cudaLaunchKernel, false)
LAUNCH_CALL(cudaLaunchKernel, false)
LAUNCH_CALL(cudaLaunchCooperativeKernel, true)

typedef struct {
    enum { ATTRIBUTE_COOPERATIVE = 2, ATTRIBUTE_CLUSTER = 4 } id;
    _Alignas(8) unsigned value[16];
} LaunchAttribute;

typedef struct {
    Dim3 grid, block;
    size_t dynamic_shared;
    void *stream;
    const LaunchAttribute *attributes;
    unsigned n_attributes;
} LaunchConfig;

/* The other attributes let a launch start sooner, or bear only on its speed. */
CUDA_CALL(cudaLaunchKernelExC, const LaunchConfig *config, const void *function, void **arguments)
{
    Runtime *runtime = CALL_BEGIN();
    if (!config)
        return call_end(call_null_pointer(runtime));
    bool is_cooperative = false;
    for (unsigned i = 0; i < config->n_attributes; i++) {
        const unsigned *value = config->attributes[i].value;
        is_cooperative |= config->attributes[i].id == ATTRIBUTE_COOPERATIVE && value[0];
        if (config->attributes[i].id == ATTRIBUTE_CLUSTER && value[0] * value[1] * value[2] > 1)
            call_refuse("cudaLaunchAttributeClusterDimension");
    }
    return call_end(launch(runtime,
                           (LaunchRequest){ function, config->grid, config->block, 0, arguments },
                           config->dynamic_shared, config->stream, is_cooperative));
}

/* ---- Questions about a kernel ---- */

typedef struct {
    size_t shared_bytes, constant_bytes, local_bytes;
    int max_threads, registers, ptx_version, binary_version, caches_in_l1;
    int max_dynamic_shared, preferred_carveout, about_clusters[6];
} KernelAttributes;

static size_t constant_bytes(const PtxModule *module)
{
    size_t bytes = 0;
    for (uint32_t i = 0; i < module->n_variables; i++)
        bytes += module->variables[i]->space == PTX_CONST ? module->variables[i]->size : 0;
    return bytes;
}

CUDA_CALL(cudaFuncGetAttributes, KernelAttributes *attributes, const void *function)
{
    Runtime *runtime = CALL_BEGIN();
    const SimtFunction *kernel = modules_kernel(function);
    if (!kernel || !attributes)
        return call_end(kernel ? call_null_pointer(runtime) : CUDA_INVALID_FUNCTION);
    SimtRun *run = runtime_device(runtime);
    const TimingResources resources = modules_resources(kernel);
    uint32_t threads =
        kernel->max_threads ? kernel->max_threads : run->options.device.max_threads_per_block;
    while (threads > WARP_SIZE && runtime_resident_blocks(runtime, kernel, threads, 0) == 0)
        threads -= WARP_SIZE;
    *attributes = (KernelAttributes){
        .shared_bytes = simt_run_static_shared(run, kernel),
        .constant_bytes = constant_bytes(run->program->module),
        .local_bytes = resources.stack_bytes,
        .max_threads = (int)threads,
        .registers = (int)resources.registers,
        .ptx_version = (int)modules_arch(kernel),
        .binary_version = (int)process_device()->arch,
        .max_dynamic_shared = (int)runtime_most_dynamic_shared(runtime, kernel),
        .preferred_carveout = -1,
    };
    return call_end(CUDA_SUCCESS);
}

CUDA_CALL(cudaFuncSetAttribute, const void *function, int attribute, int value)
{
    enum { MAX_DYNAMIC_SHARED = 8, PREFERRED_CARVEOUT };
    Runtime *runtime = CALL_BEGIN();
    const SimtFunction *kernel = modules_kernel(function);
    if (attribute > PREFERRED_CARVEOUT)
        call_refuse("cudaFuncSetAttribute for clusters");
    return call_end(!kernel ? CUDA_INVALID_FUNCTION
                    : attribute == MAX_DYNAMIC_SHARED
                        ? runtime_allow_shared(runtime, kernel, (uint32_t)value)
                        : CUDA_SUCCESS);
}

/* These state a preference, which a GPU is free to pass over too. */
#define PREFERENCE(name)                                                                  \
    CUDA_CALL(name, const void *function)                                                 \
    {                                                                                     \
        CALL_BEGIN();                                                                     \
        return call_end(modules_kernel(function) ? CUDA_SUCCESS : CUDA_INVALID_FUNCTION); \
    }
PREFERENCE(cudaFuncSetCacheConfig)
PREFERENCE(cudaFuncSetSharedMemConfig)

static CudaError resident_blocks(Runtime *runtime, int *blocks, const void *function, int threads,
                                 size_t dynamic_shared)
{
    const SimtFunction *kernel = modules_kernel(function);
    if (!kernel || !blocks)
        return kernel ? call_null_pointer(runtime) : CUDA_INVALID_FUNCTION;
    *blocks = (int)runtime_resident_blocks(runtime, kernel, (uint32_t)threads, dynamic_shared);
    return CUDA_SUCCESS;
}

CUDA_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor, int *blocks, const void *function,
          int threads, size_t dynamic_shared)
{
    return call_end(resident_blocks(CALL_BEGIN(), blocks, function, threads, dynamic_shared));
}

CUDA_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, int *blocks, const void *function,
          int threads, size_t dynamic_shared, G_GNUC_UNUSED unsigned flags)
{
    return call_end(resident_blocks(CALL_BEGIN(), blocks, function, threads, dynamic_shared));
}
