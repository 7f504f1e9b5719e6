/* The CUDA runtime's memory, error, stream and event calls. Work runs in the order it is issued,
 * so streams matter only to the race check, and no time passes between events. */
#pragma once

#define __WT_API __WT_INLINE cudaError_t
#define __WT_ASK(...) (cudaError_t)__wt_call(WT_HOST_##__VA_ARGS__)
#define __WT_NOTHING_TO_DO(declaration) __WT_API declaration { return cudaSuccess; }
#define __WT_WAITS(declaration) __WT_API declaration { return __WT_ASK(WAIT); }

__WT_API cudaGetLastError() { return __WT_ASK(LAST_ERROR); }
__WT_API cudaPeekAtLastError() { return cudaGetLastError(); }

__WT_INLINE const char *cudaGetErrorName(cudaError_t error)
{
    return error == cudaSuccess                     ? "cudaSuccess"
           : error == cudaErrorMemoryAllocation     ? "cudaErrorMemoryAllocation"
           : error == cudaErrorInvalidConfiguration ? "cudaErrorInvalidConfiguration"
           : error == cudaErrorInvalidValue         ? "cudaErrorInvalidValue"
                                                    : "cudaErrorUnknown";
}

__WT_INLINE const char *cudaGetErrorString(cudaError_t error)
{
    return error == cudaSuccess ? "no error" : cudaGetErrorName(error);
}

__WT_API cudaMalloc(void **pointer, size_t size) { return __WT_ASK(ALLOCATE, (size_t)pointer, size); }
__WT_API cudaFree(void *pointer) { return __WT_ASK(FREE, (size_t)pointer); }
__WT_API cudaFreeAsync(void *pointer, cudaStream_t) { return cudaFree(pointer); }

template <class T> __WT_API cudaMalloc(T **pointer, size_t size)
{
    return cudaMalloc((void **)pointer, size);
}

template <class T> __WT_API cudaMallocAsync(T **pointer, size_t size, cudaStream_t)
{
    return cudaMalloc(pointer, size);
}

template <class T> __WT_API cudaMallocPitch(T **pointer, size_t *pitch, size_t width, size_t height)
{
    *pitch = (width + 511) / 512 * 512;
    return cudaMalloc(pointer, *pitch * height);
}

template <class T> __WT_API cudaMallocManaged(T **pointer, size_t size, unsigned = 1)
{
    return __WT_ASK(ALLOCATE_MANAGED, (size_t)pointer, size);
}

/* Pinned memory is within reach of both sides, as managed memory is. */
template <class T> __WT_API cudaMallocHost(T **pointer, size_t size, unsigned = 0)
{
    return cudaMallocManaged(pointer, size);
}

template <class T> __WT_API cudaHostAlloc(T **pointer, size_t size, unsigned)
{
    return cudaMallocManaged(pointer, size);
}

__WT_API cudaFreeHost(void *pointer) { return cudaFree(pointer); }

__WT_API cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind kind)
{
    return __WT_ASK(COPY, (size_t)to, (size_t)from, size);
}

__WT_API cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                         cudaStream_t = 0)
{
    return cudaMemcpy(to, from, size, kind);
}

__WT_API cudaMemset(void *to, int value, size_t size)
{
    return __WT_ASK(SET, (size_t)to, value, size);
}

__WT_API cudaMemsetAsync(void *to, int value, size_t size, cudaStream_t = 0)
{
    return cudaMemset(to, value, size);
}

__WT_API cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                           size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t = 0)
{
    if (width > to_pitch || width > from_pitch)
        return cudaErrorInvalidPitchValue;
    for (size_t row = 0; row < height; row++)
        cudaMemcpy((char *)to + row * to_pitch, (const char *)from + row * from_pitch, width, kind);
    return cudaSuccess;
}

__WT_API cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                      size_t height, cudaMemcpyKind kind)
{
    return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind);
}

__WT_API cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                           cudaStream_t = 0)
{
    for (size_t row = 0; row < height; row++)
        cudaMemset((char *)to + row * pitch, value, width);
    return cudaSuccess;
}

__WT_API cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height)
{
    return cudaMemset2DAsync(to, pitch, value, width, height);
}

template <class T>
__WT_API cudaMemcpyToSymbol(const T &symbol, const void *from, size_t size, size_t offset = 0,
                            cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t = 0)
{
    return cudaMemcpy((char *)&symbol + offset, from, size, kind);
}

template <class T>
__WT_API cudaMemcpyFromSymbol(void *to, const T &symbol, size_t size, size_t offset = 0,
                              cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t = 0)
{
    return cudaMemcpy(to, (const char *)&symbol + offset, size, kind);
}

#define cudaMemcpyToSymbolAsync cudaMemcpyToSymbol
#define cudaMemcpyFromSymbolAsync cudaMemcpyFromSymbol

template <class T> __WT_API cudaGetSymbolAddress(void **pointer, const T &symbol)
{
    *pointer = (void *)&symbol;
    return cudaSuccess;
}

template <class T> __WT_API cudaFuncSetAttribute(T *kernel, cudaFuncAttribute attribute, int value)
{
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
        return cudaSuccess;
    return __WT_ASK(ALLOW_SHARED, (size_t)kernel, value);
}

template <int... Indexes, class... Parameters>
__WT_API __wt_launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, void **arguments,
                     size_t shared)
{
    if constexpr (sizeof...(Indexes) < sizeof...(Parameters))
        __wt_launch<Indexes..., sizeof...(Indexes)>(kernel, grid, block, arguments, shared);
    else
        kernel<<<grid, block, shared>>>(*(Parameters *)arguments[Indexes]...);
    return cudaSuccess;
}

template <class... Parameters>
__WT_API cudaLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void **arguments,
                          size_t shared = 0, cudaStream_t = 0)
{
    return __wt_launch(kernel, grid, block, arguments, shared);
}

template <class T> __WT_NOTHING_TO_DO(cudaFuncSetCacheConfig(T *, cudaFuncCache))
__WT_NOTHING_TO_DO(cudaDeviceSetCacheConfig(cudaFuncCache))
__WT_NOTHING_TO_DO(cudaDeviceSetLimit(cudaLimit, size_t))
__WT_WAITS(cudaDeviceSynchronize())
__WT_NOTHING_TO_DO(cudaSetDevice(int))
__WT_NOTHING_TO_DO(cudaProfilerStart())
__WT_NOTHING_TO_DO(cudaProfilerStop())
__WT_NOTHING_TO_DO(cudaStreamDestroy(cudaStream_t))
__WT_WAITS(cudaStreamQuery(cudaStream_t))
__WT_WAITS(cudaStreamSynchronize(cudaStream_t))
__WT_WAITS(cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned = 0))
__WT_NOTHING_TO_DO(cudaEventDestroy(cudaEvent_t))
__WT_WAITS(cudaEventQuery(cudaEvent_t))
__WT_NOTHING_TO_DO(cudaEventRecord(cudaEvent_t, cudaStream_t = 0))
__WT_WAITS(cudaEventSynchronize(cudaEvent_t))

template <class T, class V> __WT_API __wt_give(T *place, V value)
{
    *place = (T)value;
    return cudaSuccess;
}

__WT_API cudaStreamCreate(cudaStream_t *stream) { return __wt_give(stream, __wt_call(WT_HOST_NEW_STREAM)); }
__WT_API cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned) { return cudaStreamCreate(stream); }
__WT_API cudaEventCreate(cudaEvent_t *event, unsigned = 0) { return __wt_give(event, 16); }
__WT_API cudaEventCreateWithFlags(cudaEvent_t *event, unsigned) { return __wt_give(event, 16); }
__WT_API cudaEventElapsedTime(float *ms, cudaEvent_t, cudaEvent_t) { return __wt_give(ms, 0); }
__WT_API cudaGetDevice(int *device) { return __wt_give(device, 0); }
__WT_API cudaGetDeviceCount(int *count) { return __wt_give(count, 1); }

__WT_API cudaMemGetInfo(size_t *available, size_t *total)
{
    *available = *total = size_t(1) << 35;
    return cudaSuccess;
}

/* CUDA 12's cooperative groups mention these. */
extern "C" {
unsigned long long cudaCGGetIntrinsicHandle(cudaCGScope);
cudaError_t cudaCGSynchronize(unsigned long long, unsigned);
cudaError_t cudaCGGetSize(unsigned *, unsigned *, unsigned long long);
cudaError_t cudaCGGetRank(unsigned *, unsigned *, unsigned long long);
}
