#include "runtime/card/card.h"

#include "toolchain/toolkit.h"

#include <dlfcn.h>
#include <string.h>

G_DEFINE_QUARK(gpu_error, gpu_error)
G_DEFINE_QUARK(gpu_fault, gpu_fault)

gboolean gpu_error(GError **error, GpuError code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(GPU_ERROR, (int)code, format, args));
    va_end(args);
    return FALSE;
}

static const struct {
    GpuStatus status;
    GpuError code;
    const char *message;
} troubles[] = {
    { GPU_OUT_OF_MEMORY, GPU_ERROR_NO_MEMORY,
      "the GPU has no free memory. `nvidia-smi` lists the programs that hold it" },
    { GPU_STUB_LIBRARY, GPU_ERROR_NO_DRIVER,
      "libcuda.so.1 is the toolkit's stub and not a driver. Take the stubs folder out of "
      "LD_LIBRARY_PATH" },
    { GPU_INSUFFICIENT_DRIVER, GPU_ERROR_OLD_DRIVER, "the NVIDIA driver is too old. Update it" },
    { GPU_DEVICE_UNAVAILABLE, GPU_ERROR_NO_DEVICE,
      "the GPU is reserved by another program, which `nvidia-smi` names" },
    { GPU_NO_DEVICE, GPU_ERROR_NO_DEVICE,
      "the NVIDIA driver sees no GPU. Check `nvidia-smi` and CUDA_VISIBLE_DEVICES; on a cluster, "
      "ask the scheduler for a GPU" },
    { GPU_DRIVER_MISMATCH, GPU_ERROR_OLD_DRIVER,
      "the NVIDIA driver's library and its kernel module differ in version. Restart the machine" },
};

static const struct {
    GpuStatus status;
    Verdict verdict;
    const char *message;
} faults[] = {
    { GPU_ILLEGAL_ADDRESS, VERDICT_OUT_OF_BOUNDS, "a kernel used an address outside every array" },
    { GPU_INVALID_ADDRESS_SPACE, VERDICT_OUT_OF_BOUNDS,
      "a kernel used an address in the wrong memory space" },
    { GPU_HARDWARE_STACK_ERROR, VERDICT_OUT_OF_BOUNDS, "a kernel overran its stack" },
    { GPU_INVALID_PC, VERDICT_OUT_OF_BOUNDS, "a kernel jumped to an address that holds no code" },
    { GPU_MISALIGNED_ADDRESS, VERDICT_MISALIGNED,
      "a kernel used an address that is no multiple of the access's size" },
    { GPU_TOO_MANY_BLOCKS, VERDICT_BAD_LAUNCH,
      "this card cannot hold all the blocks of a cooperative launch at once" },
    { GPU_LAUNCH_TIMEOUT, VERDICT_LIMIT_EXCEEDED,
      "the driver stopped a kernel that kept the display waiting" },
    { GPU_ASSERT, VERDICT_WRONG_RESULT, "an assert failed in a kernel" },
    { GPU_ILLEGAL_INSTRUCTION, VERDICT_WRONG_RESULT, "a kernel stopped at an illegal instruction" },
    { GPU_LAUNCH_FAILED, VERDICT_WRONG_RESULT, "a kernel stopped at a trap or a bad access" },
};

gboolean gpu_check(const Gpu *gpu, int status, GError **error)
{
    if (status == GPU_SUCCESS)
        return TRUE;
    for (gsize i = 0; i < G_N_ELEMENTS(troubles); i++)
        if (status == (int)troubles[i].status)
            return gpu_error(error, troubles[i].code, "%s", troubles[i].message);
    for (gsize i = 0; i < G_N_ELEMENTS(faults); i++)
        if (status == (int)faults[i].status) {
            g_set_error_literal(error, GPU_FAULT, (int)faults[i].verdict, faults[i].message);
            return FALSE;
        }
    const char *text = NULL;
    gpu->cuGetErrorString(status, &text);
    return gpu_error(error, GPU_ERROR_FAILED,
                     "the NVIDIA driver gave error %d (%s). Check that `nvidia-smi` works", status,
                     text ? text : "unknown");
}

static gboolean load_driver(Gpu *gpu, GError **error)
{
#define AS_ROW(name, parameters) { #name, offsetof(Gpu, name) },
    static const struct {
        const char *name;
        size_t offset;
    } symbols[] = { GPU_API(AS_ROW) };

    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return gpu_error(error, GPU_ERROR_NO_DRIVER,
                         "there is no NVIDIA driver here (libcuda.so.1 does not load). If this "
                         "machine has an NVIDIA GPU, install its driver");
    for (gsize i = 0; i < G_N_ELEMENTS(symbols); i++) {
        void *symbol = dlsym(library, symbols[i].name);
        if (!symbol)
            return gpu_error(error, GPU_ERROR_OLD_DRIVER,
                             "the NVIDIA driver is too old (it lacks %s). Update it",
                             symbols[i].name);
        memcpy((char *)gpu + symbols[i].offset, &symbol, sizeof symbol);
    }
    return TRUE;
}

void *gpu_open_library(const char *file_name)
{
    g_autoptr(Toolkit) toolkit = toolkit_find(NULL);
    g_autofree char *path = toolkit ? g_build_filename(toolkit->lib_dir, file_name, NULL) : NULL;
    void *library = dlopen(file_name, RTLD_NOW);
    return library || !path ? library : dlopen(path, RTLD_NOW);
}

/* Its name changed with CUDA 12.9. */
static void load_nvtx(Gpu *gpu)
{
    void *library = gpu_open_library("libnvtx3interop.so.1");
    if (!library)
        library = gpu_open_library("libnvToolsExt.so.1");
    if (library) {
        gpu->range_push = dlsym(library, "nvtxRangePushA");
        gpu->range_pop = dlsym(library, "nvtxRangePop");
    }
}

static uint32_t attribute(const Gpu *gpu, int device, GpuDeviceAttribute which)
{
    int value = 0;
    gpu->cuDeviceGetAttribute(&value, (int)which, device);
    return (uint32_t)value;
}

static void read_limits(Gpu *gpu, int device)
{
    gpu->l2_bytes = attribute(gpu, device, GPU_L2_BYTES);
    gpu->limits = (SimtDevice){
        .name = gpu->name,
        .major = attribute(gpu, device, GPU_MAJOR),
        .minor = attribute(gpu, device, GPU_MINOR),
        .sms = attribute(gpu, device, GPU_SMS),
        .max_threads_per_block = attribute(gpu, device, GPU_MAX_THREADS_PER_BLOCK),
        .max_threads_per_sm = attribute(gpu, device, GPU_MAX_THREADS_PER_SM),
        .registers_per_sm = attribute(gpu, device, GPU_REGISTERS_PER_SM),
        .shared_per_block = attribute(gpu, device, GPU_SHARED_PER_BLOCK),
        .shared_per_block_optin = attribute(gpu, device, GPU_SHARED_PER_BLOCK_OPTIN),
        .shared_per_sm = attribute(gpu, device, GPU_SHARED_PER_SM),
    };
}

gboolean gpu_open(Gpu *gpu, GError **error)
{
    int device = 0;
    void *context = NULL;
    if (!load_driver(gpu, error) || !gpu_check(gpu, gpu->cuInit(0), error) ||
        !gpu_check(gpu, gpu->cuDriverGetVersion(&gpu->driver_version), error) ||
        !gpu_check(gpu, gpu->cuDeviceGet(&device, 0), error) ||
        !gpu_check(gpu, gpu->cuDeviceGetName(gpu->name, sizeof gpu->name, device), error) ||
        !gpu_check(gpu, gpu->cuDevicePrimaryCtxRetain(&context, device), error) ||
        !gpu_check(gpu, gpu->cuCtxSetCurrent(context), error))
        return FALSE;
    read_limits(gpu, device);
    load_nvtx(gpu);
    return TRUE;
}

guint gpu_architecture(const Gpu *gpu)
{
    return gpu->limits.major * 10 + gpu->limits.minor;
}

gboolean gpu_wait(const Gpu *gpu, GError **error)
{
    return gpu_check(gpu, gpu->cuCtxSynchronize(), error);
}

GpuAddress gpu_allocate(const Gpu *gpu, uint64_t size, GError **error)
{
    GpuAddress address = 0;
    const int status = gpu->cuMemAlloc_v2(&address, MAX(size, 1));
    if (status != GPU_OUT_OF_MEMORY)
        return gpu_check(gpu, status, error) ? address : 0;
    size_t free_bytes = 0, total_bytes = 0;
    gpu->cuMemGetInfo_v2(&free_bytes, &total_bytes);
    gpu_error(error, GPU_ERROR_NO_MEMORY,
              "the GPU is out of memory: %" G_GUINT64_FORMAT " MiB more are needed, and %zu of its "
              "%zu MiB are free. `nvidia-smi` lists the programs that hold it; a smaller --shape "
              "needs less",
              (size >> 20) + 1, free_bytes >> 20, total_bytes >> 20);
    return 0;
}

void gpu_release(const Gpu *gpu, GpuAddress address)
{
    if (address)
        gpu->cuMemFree_v2(address);
}

gboolean gpu_upload(const Gpu *gpu, GpuAddress to, const void *from, uint64_t size, GError **error)
{
    return gpu_check(gpu, gpu->cuMemcpyHtoD_v2(to, from, size), error);
}

gboolean gpu_download(const Gpu *gpu, void *to, GpuAddress from, uint64_t size, GError **error)
{
    return gpu_check(gpu, gpu->cuMemcpyDtoH_v2(to, from, size), error);
}

gboolean gpu_fill(const Gpu *gpu, GpuAddress to, uint8_t value, uint64_t size, GError **error)
{
    return gpu_check(gpu, gpu->cuMemsetD8Async(to, value, size, NULL), error);
}

gboolean gpu_copy(const Gpu *gpu, GpuAddress to, GpuAddress from, uint64_t size, GError **error)
{
    return gpu_check(gpu, gpu->cuMemcpyDtoDAsync_v2(to, from, size, NULL), error);
}

gboolean gpu_launch(const Gpu *gpu, const GpuLaunch *launch, GError **error)
{
    size_t size = launch->parameter_bytes;
    void *extra[] = { GPU_LAUNCH_BUFFER, (void *)launch->parameters, GPU_LAUNCH_BUFFER_SIZE, &size,
                      NULL };
    const Dim3 grid = launch->grid, block = launch->block;
    const int status =
        launch->cooperative
            ? gpu->cuLaunchCooperativeKernel(launch->function, grid.x, grid.y, grid.z, block.x,
                                             block.y, block.z, launch->dynamic_shared, NULL,
                                             launch->cooperative)
            : gpu->cuLaunchKernel(launch->function, grid.x, grid.y, grid.z, block.x, block.y,
                                  block.z, launch->dynamic_shared, NULL, NULL, size ? extra : NULL);
    if (status != GPU_INVALID_VALUE && status != GPU_LAUNCH_OUT_OF_RESOURCES)
        return gpu_check(gpu, status, error);
    int registers = 0;
    gpu->cuFuncGetAttribute(&registers, GPU_FUNCTION_REGISTERS, launch->function);
    g_set_error(error, GPU_FAULT, VERDICT_BAD_LAUNCH,
                "this card refused blocks of %u threads with %d registers each and %u bytes of "
                "dynamic shared memory",
                block.x * block.y * block.z, registers, launch->dynamic_shared);
    return FALSE;
}

void gpu_range_push(const Gpu *gpu, const char *name)
{
    if (gpu->range_push)
        gpu->range_push(name);
}

void gpu_range_pop(const Gpu *gpu)
{
    if (gpu->range_pop)
        gpu->range_pop();
}
