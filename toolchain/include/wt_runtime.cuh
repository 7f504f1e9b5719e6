/* The CUDA runtime's calls, as a launcher sees them. Each only passes its arguments on; runtime/ has
 * the rules. */
#pragma once

#define __WT_API __WT_INLINE cudaError_t
#define __WT_ASK(...) (cudaError_t)__wt_call(WT_HOST_##__VA_ARGS__)
#define __WT_NOTHING_TO_DO(declaration) __WT_API declaration { return cudaSuccess; }

__WT_API cudaGetLastError() { return __WT_ASK(LAST_ERROR, true); }
__WT_API cudaPeekAtLastError() { return __WT_ASK(LAST_ERROR, false); }

#define __WT_ERROR_NAME(id, name, value, text) error == value ? "cudaError" #name :
#define __WT_ERROR_TEXT(id, name, value, text) error == value ? text :

/* These are not inlined, since a file that checks every call has many uses of them. */
static __noinline__ const char *cudaGetErrorName(cudaError_t error)
{
    return error == cudaSuccess ? "cudaSuccess" : WT_ERRORS(__WT_ERROR_NAME) "cudaErrorUnknown";
}

static __noinline__ const char *cudaGetErrorString(cudaError_t error)
{
    return error == cudaSuccess ? "no error" : WT_ERRORS(__WT_ERROR_TEXT) "unknown error";
}

/* Each allocating call takes the address of a pointer of any type. */
#define __WT_ALLOCATES(name, kind, stream, ...)                                           \
    __WT_API name(void **pointer, size_t size, ##__VA_ARGS__)                             \
    {                                                                                     \
        return __WT_ASK(ALLOCATE, (size_t)pointer, size, WT_MEMORY_##kind, (size_t)stream); \
    }                                                                                     \
    template <class T> __WT_API name(T **pointer, size_t size, ##__VA_ARGS__)             \
    {                                                                                     \
        return __WT_ASK(ALLOCATE, (size_t)pointer, size, WT_MEMORY_##kind, (size_t)stream); \
    }

__WT_ALLOCATES(cudaMalloc, DEVICE, 0)
__WT_ALLOCATES(cudaMallocAsync, STREAM_ORDERED, stream, cudaStream_t stream)
__WT_ALLOCATES(cudaMallocManaged, MANAGED, 0, unsigned = 1)
__WT_ALLOCATES(cudaMallocHost, PINNED, 0, unsigned = 0)
__WT_ALLOCATES(cudaHostAlloc, PINNED, 0, unsigned)

template <class T> __WT_API cudaMallocPitch(T **pointer, size_t *pitch, size_t width, size_t height)
{
    *pitch = (width + 511) / 512 * 512;
    return cudaMalloc(pointer, *pitch * height);
}

template <class T> __WT_API cudaHostGetDevicePointer(T **pointer, void *pinned, unsigned)
{
    return __WT_ASK(DEVICE_POINTER, (size_t)pointer, (size_t)pinned);
}

__WT_API cudaFree(void *pointer) { return __WT_ASK(FREE, (size_t)pointer, WT_MEMORY_DEVICE); }
__WT_API cudaFreeHost(void *pointer) { return __WT_ASK(FREE, (size_t)pointer, WT_MEMORY_PINNED); }

__WT_API cudaFreeAsync(void *pointer, cudaStream_t stream)
{
    return __WT_ASK(FREE, (size_t)pointer, WT_MEMORY_STREAM_ORDERED, (size_t)stream);
}

__WT_API cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind kind)
{
    return __WT_ASK(COPY, (size_t)to, (size_t)from, size, kind);
}

__WT_API cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                         cudaStream_t stream = 0)
{
    return __WT_ASK(COPY, (size_t)to, (size_t)from, size, kind, true, (size_t)stream);
}

__WT_API cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                      size_t height, cudaMemcpyKind kind)
{
    __wt_call(WT_HOST_ROWS, to_pitch, from_pitch, height);
    return cudaMemcpy(to, from, width, kind);
}

__WT_API cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                           size_t width, size_t height, cudaMemcpyKind kind,
                           cudaStream_t stream = 0)
{
    __wt_call(WT_HOST_ROWS, to_pitch, from_pitch, height);
    return cudaMemcpyAsync(to, from, width, kind, stream);
}

/* The value is an int in CUDA. Here it keeps its fraction, so that a finding can quote it. */
__WT_API cudaMemset(void *to, double value, size_t size)
{
    return __WT_ASK(SET, (size_t)to, __double_as_longlong(value), size);
}

__WT_API cudaMemsetAsync(void *to, double value, size_t size, cudaStream_t stream = 0)
{
    return __WT_ASK(SET, (size_t)to, __double_as_longlong(value), size, 0, true, (size_t)stream);
}

__WT_API cudaMemset2D(void *to, size_t pitch, double value, size_t width, size_t height)
{
    __wt_call(WT_HOST_ROWS, pitch, pitch, height);
    return cudaMemset(to, value, width);
}

__WT_API cudaMemset2DAsync(void *to, size_t pitch, double value, size_t width, size_t height,
                           cudaStream_t stream = 0)
{
    __wt_call(WT_HOST_ROWS, pitch, pitch, height);
    return cudaMemsetAsync(to, value, width, stream);
}

/* As in CUDA, a symbol is a variable, or its address as a `const void *`. Any other pointer is taken
 * for a variable, and so is refused. */
struct __wt_symbol {
    size_t address;
    __attribute__((always_inline)) __wt_symbol(const void *symbol) : address((size_t)symbol) {}
    template <class T>
    __attribute__((always_inline)) __wt_symbol(const T &symbol) : address((size_t)&symbol) {}
};

__WT_API cudaMemcpyToSymbol(__wt_symbol symbol, const void *from, size_t size, size_t offset = 0,
                            cudaMemcpyKind kind = cudaMemcpyHostToDevice)
{
    return __WT_ASK(COPY_TO_SYMBOL, symbol.address, (size_t)from, size, kind, false, 0, offset);
}

__WT_API cudaMemcpyFromSymbol(void *to, __wt_symbol symbol, size_t size, size_t offset = 0,
                              cudaMemcpyKind kind = cudaMemcpyDeviceToHost)
{
    return __WT_ASK(COPY_FROM_SYMBOL, (size_t)to, symbol.address, size, kind, false, 0, offset);
}

__WT_API cudaMemcpyToSymbolAsync(__wt_symbol symbol, const void *from, size_t size,
                                 size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                 cudaStream_t stream = 0)
{
    return __WT_ASK(COPY_TO_SYMBOL, symbol.address, (size_t)from, size, kind, true, (size_t)stream,
                    offset);
}

__WT_API cudaMemcpyFromSymbolAsync(void *to, __wt_symbol symbol, size_t size, size_t offset = 0,
                                   cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                   cudaStream_t stream = 0)
{
    return __WT_ASK(COPY_FROM_SYMBOL, (size_t)to, symbol.address, size, kind, true, (size_t)stream,
                    offset);
}

__WT_API cudaGetSymbolAddress(void **pointer, __wt_symbol symbol)
{
    return __WT_ASK(SYMBOL_ADDRESS, (size_t)pointer, symbol.address);
}

__WT_API cudaGetSymbolSize(size_t *size, __wt_symbol symbol)
{
    return __WT_ASK(SYMBOL_SIZE, (size_t)size, symbol.address);
}

template <class T> __WT_API cudaFuncSetAttribute(T *kernel, cudaFuncAttribute attribute, int value)
{
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
        return cudaSuccess;
    return __WT_ASK(ALLOW_SHARED, (size_t)kernel, value);
}

template <class T>
__WT_API cudaLaunchKernel(T *kernel, dim3 grid, dim3 block, void **arguments, size_t shared = 0,
                          cudaStream_t stream = 0)
{
    void *buffer = cudaGetParameterBufferV2((void *)kernel, grid, block, shared);
    return __WT_ASK(LAUNCH, (size_t)buffer, (size_t)stream, (size_t)arguments);
}

template <class T>
__WT_API cudaLaunchCooperativeKernel(T *kernel, dim3 grid, dim3 block, void **arguments,
                                     size_t shared = 0, cudaStream_t stream = 0)
{
    void *buffer = cudaGetParameterBufferV2((void *)kernel, grid, block, shared);
    return __WT_ASK(LAUNCH, (size_t)buffer, (size_t)stream, (size_t)arguments, true);
}

__WT_API cudaStreamCreate(cudaStream_t *stream) { return __wt_create_stream(stream, 0); }
__WT_API cudaStreamCreateWithFlags(cudaStream_t *s, unsigned flags) { return __wt_create_stream(s, flags); }
__WT_API cudaStreamCreateWithPriority(cudaStream_t *s, unsigned flags, int) { return __wt_create_stream(s, flags); }
__WT_API cudaStreamDestroy(cudaStream_t stream) { return __WT_ASK(DESTROY_STREAM, (size_t)stream); }
__WT_API cudaStreamSynchronize(cudaStream_t stream) { return __WT_ASK(SYNCHRONISE_STREAM, (size_t)stream); }
__WT_API cudaStreamQuery(cudaStream_t stream) { return __WT_ASK(QUERY_STREAM, (size_t)stream); }
__WT_API cudaEventCreate(cudaEvent_t *event, unsigned flags = 0) { return __WT_ASK(CREATE_EVENT, (size_t)event, flags); }
__WT_API cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) { return cudaEventCreate(event, flags); }
__WT_API cudaEventDestroy(cudaEvent_t event) { return __WT_ASK(DESTROY_EVENT, (size_t)event); }
__WT_API cudaEventSynchronize(cudaEvent_t event) { return __WT_ASK(SYNCHRONISE_EVENT, (size_t)event); }
__WT_API cudaEventQuery(cudaEvent_t event) { return __WT_ASK(QUERY_EVENT, (size_t)event); }
__WT_API cudaDeviceSynchronize() { return __WT_ASK(SYNCHRONISE); }
__WT_API cudaSetDevice(int device) { return __WT_ASK(CHOOSE_DEVICE, device); }

__WT_API cudaEventRecord(cudaEvent_t event, cudaStream_t stream = 0)
{
    return __WT_ASK(RECORD_EVENT, (size_t)event, (size_t)stream);
}

__WT_API cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned = 0)
{
    return __WT_ASK(WAIT_FOR_EVENT, (size_t)stream, (size_t)event);
}

__WT_API cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t stop)
{
    return __WT_ASK(ELAPSED_TIME, (size_t)milliseconds, (size_t)start, (size_t)stop);
}

template <class T> __WT_NOTHING_TO_DO(cudaFuncSetCacheConfig(T *, cudaFuncCache))
__WT_NOTHING_TO_DO(cudaDeviceSetCacheConfig(cudaFuncCache))
__WT_NOTHING_TO_DO(cudaDeviceSetLimit(cudaLimit, size_t))
template <class... T> __WT_NOTHING_TO_DO(cudaMemPrefetchAsync(const void *, size_t, T...))
template <class... T> __WT_NOTHING_TO_DO(cudaMemAdvise(const void *, size_t, T...))
__WT_NOTHING_TO_DO(cudaSetDeviceFlags(unsigned))
__WT_NOTHING_TO_DO(cudaProfilerStart())
__WT_NOTHING_TO_DO(cudaProfilerStop())

template <class T, class V> __WT_API __wt_give(T *place, V value)
{
    *place = (T)value;
    return cudaSuccess;
}

__WT_API cudaGetDevice(int *device) { return __wt_give(device, 0); }
__WT_API cudaGetDeviceCount(int *count) { return __wt_give(count, 1); }

__WT_API cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    if (least)
        *least = 0;
    return greatest ? __wt_give(greatest, -5) : cudaSuccess;
}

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
