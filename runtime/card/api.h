/* The part of CUDA's driver API that we call. NVIDIA keeps it stable, and declaring it here lets
 * the program build without a toolkit. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uint64_t GpuAddress;
typedef struct CUmod_st *GpuModule;
typedef struct CUfunc_st *GpuFunction;
typedef struct CUevent_st *GpuEvent;

/* Each returns a GpuStatus. A `stream` is always NULL, so that work runs in the order given. */
#define GPU_API(X)                                                                                \
    X(cuInit, (unsigned flags))                                                                   \
    X(cuDriverGetVersion, (int *version))                                                         \
    X(cuGetErrorString, (int status, const char **text))                                          \
    X(cuDeviceGet, (int *device, int ordinal))                                                    \
    X(cuDeviceGetName, (char *name, int size, int device))                                        \
    X(cuDeviceGetAttribute, (int *value, int attribute, int device))                              \
    X(cuDevicePrimaryCtxRetain, (void **context, int device))                                     \
    X(cuCtxSetCurrent, (void *context))                                                           \
    X(cuCtxSynchronize, (void))                                                                   \
    X(cuMemGetInfo_v2, (size_t * free_bytes, size_t * total_bytes))                               \
    X(cuMemAlloc_v2, (GpuAddress * address, size_t size))                                         \
    X(cuMemFree_v2, (GpuAddress address))                                                         \
    X(cuMemcpyHtoD_v2, (GpuAddress to, const void *from, size_t size))                            \
    X(cuMemcpyDtoH_v2, (void *to, GpuAddress from, size_t size))                                  \
    X(cuMemcpyDtoDAsync_v2, (GpuAddress to, GpuAddress from, size_t size, void *stream))          \
    X(cuMemsetD8Async, (GpuAddress to, unsigned char value, size_t size, void *stream))           \
    X(cuModuleLoadData, (GpuModule * module, const void *image))                                  \
    X(cuModuleUnload, (GpuModule module))                                                         \
    X(cuModuleGetFunction, (GpuFunction * function, GpuModule module, const char *name))          \
    X(cuModuleGetGlobal_v2, (GpuAddress * at, size_t * size, GpuModule module, const char *name)) \
    X(cuFuncGetAttribute, (int *value, int attribute, GpuFunction function))                      \
    X(cuFuncSetAttribute, (GpuFunction function, int attribute, int value))                       \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor,                                                \
      (int *blocks, GpuFunction function, int threads, size_t shared))                            \
    X(cuLaunchKernel, (GpuFunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,   \
                       unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,     \
                       void *stream, void **parameters, void **extra))                            \
    X(cuLaunchCooperativeKernel,                                                                  \
      (GpuFunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, \
       unsigned block_y, unsigned block_z, unsigned shared, void *stream, void **parameters))     \
    X(cuEventCreate, (GpuEvent * event, unsigned flags))                                          \
    X(cuEventRecord, (GpuEvent event, void *stream))                                              \
    X(cuEventElapsedTime, (float *milliseconds, GpuEvent start, GpuEvent end))

typedef enum {
    GPU_SUCCESS = 0,
    GPU_INVALID_VALUE = 1,
    GPU_OUT_OF_MEMORY = 2,
    GPU_STUB_LIBRARY = 34,
    GPU_INSUFFICIENT_DRIVER = 35,
    GPU_DEVICE_UNAVAILABLE = 46,
    GPU_NO_DEVICE = 100,
    GPU_NOT_FOUND = 500,
    GPU_ILLEGAL_ADDRESS = 700,
    GPU_LAUNCH_OUT_OF_RESOURCES = 701,
    GPU_LAUNCH_TIMEOUT = 702,
    GPU_ASSERT = 710,
    GPU_HARDWARE_STACK_ERROR = 714,
    GPU_ILLEGAL_INSTRUCTION = 715,
    GPU_MISALIGNED_ADDRESS = 716,
    GPU_INVALID_ADDRESS_SPACE = 717,
    GPU_INVALID_PC = 718,
    GPU_LAUNCH_FAILED = 719,
    GPU_TOO_MANY_BLOCKS = 720,
    GPU_DRIVER_MISMATCH = 803,
} GpuStatus;

typedef enum {
    GPU_MAX_THREADS_PER_BLOCK = 1,
    GPU_SHARED_PER_BLOCK = 8,
    GPU_SMS = 16,
    GPU_L2_BYTES = 38,
    GPU_MAX_THREADS_PER_SM = 39,
    GPU_MAJOR = 75,
    GPU_MINOR = 76,
    GPU_SHARED_PER_SM = 81,
    GPU_REGISTERS_PER_SM = 82,
    GPU_SHARED_PER_BLOCK_OPTIN = 97,
} GpuDeviceAttribute;

typedef enum {
    GPU_FUNCTION_SHARED_BYTES = 1,
    GPU_FUNCTION_LOCAL_BYTES = 3,
    GPU_FUNCTION_REGISTERS = 4,
    GPU_FUNCTION_MAX_DYNAMIC_SHARED = 8,
} GpuFunctionAttribute;

/* The keys in cuLaunchKernel's `extra`. */
#define GPU_LAUNCH_BUFFER ((void *)1)
#define GPU_LAUNCH_BUFFER_SIZE ((void *)2)
