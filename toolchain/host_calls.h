/* What a launcher can ask of the interpreter, beyond what NVRTC declares itself (printf, assert,
 * malloc, free, cudaMalloc, cudaFree, cudaGetLastError, the Async copy and set, and <<<>>>).
 * The compiler's in-memory headers declare these `extern "C"` and build the CUDA runtime on them.
 * `size` is unsigned long long; each returns int 0 unless it says otherwise.
 *
 *   __wt_memcpy(void *to, const void *from, size, int kind)   kind is a cudaMemcpyKind
 *   __wt_memset(void *to, int value, size)                    device memory
 *   __wt_malloc_managed(void **pointer, size)                 host and device may both touch it
 *   __wt_set_max_shared(const void *kernel, int bytes)        the dynamic shared memory opt-in
 *   __wt_device_property(int which)                           returns a HostProperty's value
 *   __wt_new_stream(void)                                     returns a handle
 *   __wt_join_streams(void)                                   later work follows all earlier work
 *   __wt_exit(int status)                                     ends the launcher
 *   __wt_unsupported(const char *what)                        ends the run as `unsupported`
 */
#pragma once

typedef enum {
    HOST_PROPERTY_MAJOR,
    HOST_PROPERTY_MINOR,
    HOST_PROPERTY_SMS,
    HOST_PROPERTY_MAX_THREADS_PER_BLOCK,
    HOST_PROPERTY_MAX_THREADS_PER_SM,
    HOST_PROPERTY_REGISTERS_PER_SM,
    HOST_PROPERTY_SHARED_PER_BLOCK,
    HOST_PROPERTY_SHARED_PER_BLOCK_OPTIN,
    HOST_PROPERTY_SHARED_PER_SM,
    HOST_PROPERTY_COUNT,
} HostProperty;
