/* What a launcher may ask about the device. */
#pragma once

#define __WT_PROPERTY(name) (int)__wt_call(WT_HOST_GET_PROPERTY, WT_HOST_PROPERTY_##name)

/* attribute, field of cudaDeviceProp, value */
#define __WT_DEVICE_FACTS(X)                                                                    \
    X(ComputeCapabilityMajor, major, __WT_PROPERTY(MAJOR))                                      \
    X(ComputeCapabilityMinor, minor, __WT_PROPERTY(MINOR))                                      \
    X(MultiProcessorCount, multiProcessorCount, __WT_PROPERTY(SMS))                             \
    X(MaxThreadsPerBlock, maxThreadsPerBlock, __WT_PROPERTY(MAX_THREADS_PER_BLOCK))             \
    X(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor,                                 \
      __WT_PROPERTY(MAX_THREADS_PER_SM))                                                        \
    X(MaxRegistersPerMultiprocessor, regsPerMultiprocessor, __WT_PROPERTY(REGISTERS_PER_SM))    \
    X(MaxSharedMemoryPerBlock, sharedMemPerBlock, __WT_PROPERTY(SHARED_PER_BLOCK))              \
    X(MaxSharedMemoryPerBlockOptin, sharedMemPerBlockOptin,                                     \
      __WT_PROPERTY(SHARED_PER_BLOCK_OPTIN))                                                    \
    X(MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor,                             \
      __WT_PROPERTY(SHARED_PER_SM))                                                             \
    X(MaxRegistersPerBlock, regsPerBlock, 65536)                                                \
    X(TotalConstantMemory, totalConstMem, 65536)                                                \
    X(CooperativeLaunch, cooperativeLaunch, 1)                                                  \
    X(WarpSize, warpSize, 32)                                                                   \
    X(MaxBlockDimX, maxThreadsDim[0], 1024)                                                     \
    X(MaxBlockDimY, maxThreadsDim[1], 1024)                                                     \
    X(MaxBlockDimZ, maxThreadsDim[2], 64)                                                       \
    X(MaxGridDimX, maxGridSize[0], 2147483647)                                                  \
    X(MaxGridDimY, maxGridSize[1], 65535)                                                       \
    X(MaxGridDimZ, maxGridSize[2], 65535)

/* Only the fields whose values are known, so that reading another is refused and not a guess. */
struct __wt_cudaDeviceProp {
    char name[16];
    int major, minor, multiProcessorCount, maxThreadsPerBlock, maxThreadsPerMultiProcessor;
    int regsPerMultiprocessor, regsPerBlock, warpSize, maxThreadsDim[3], maxGridSize[3];
    int cooperativeLaunch;
    size_t sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor, totalConstMem;
};
#define cudaDeviceProp __wt_cudaDeviceProp

__WT_API cudaGetDeviceProperties(cudaDeviceProp *properties, int)
{
    *properties = { "warptutor" };
#define __WT_AS_FIELD(attribute, field, value) properties->field = value;
    __WT_DEVICE_FACTS(__WT_AS_FIELD)
    return cudaSuccess;
}

__WT_API cudaDeviceGetAttribute(int *result, cudaDeviceAttr which, int)
{
#define __WT_AS_TEST(attribute, field, value) \
    if (which == cudaDevAttr##attribute)      \
        return __wt_give(result, value);
    __WT_DEVICE_FACTS(__WT_AS_TEST)
    return __WT_ASK(UNSUPPORTED, (size_t)"this attribute of cudaDeviceGetAttribute");
}

template <class T>
__WT_API cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, T kernel, int threads,
                                                       size_t shared)
{
    return __WT_ASK(RESIDENT_BLOCKS, (size_t)blocks, (size_t)kernel, threads, shared);
}

template <class T>
__WT_API cudaOccupancyMaxPotentialBlockSize(int *grid, int *threads, T kernel, size_t shared = 0,
                                            int most_threads = 0)
{
    return __WT_ASK(BEST_BLOCK, (size_t)grid, (size_t)threads, (size_t)kernel, shared, most_threads);
}
