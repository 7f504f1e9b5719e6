/* The calls that reach the interpreter. */
#pragma once

#include "toolchain/host_calls.h"

/* A compile for ptxas drops the launcher, unless a table of function pointers holds part of it.
 * ptxas then accepts undefined functions only under this prefix. */
#ifdef __CUDACC_EWP__
#define __wt_memcpy __cuda_syscall_wt_memcpy
#define __wt_memset __cuda_syscall_wt_memset
#define __wt_malloc_managed __cuda_syscall_wt_malloc_managed
#define __wt_set_max_shared __cuda_syscall_wt_set_max_shared
#define __wt_device_property __cuda_syscall_wt_device_property
#define __wt_new_stream __cuda_syscall_wt_new_stream
#define __wt_join_streams __cuda_syscall_wt_join_streams
#define __wt_exit __cuda_syscall_wt_exit
#define __wt_unsupported __cuda_syscall_wt_unsupported
#define __cudaCDP2GetParameterBufferV2 __cuda_syscall_cudaCDP2GetParameterBufferV2
#define __cudaCDP2LaunchDeviceV2 __cuda_syscall_cudaCDP2LaunchDeviceV2
#define __cudaCDP2Malloc __cuda_syscall_cudaCDP2Malloc
#define __cudaCDP2Free __cuda_syscall_cudaCDP2Free
#define __cudaCDP2GetLastError __cuda_syscall_cudaCDP2GetLastError
#define __cudaCDP2PeekAtLastError __cuda_syscall_cudaCDP2PeekAtLastError
#endif

extern "C" {
int __wt_memcpy(void *, const void *, unsigned long long, int);
int __wt_memset(void *, int, unsigned long long);
int __wt_malloc_managed(void **, unsigned long long);
int __wt_set_max_shared(const void *, int);
int __wt_device_property(int);
int __wt_new_stream();
int __wt_join_streams();
int __wt_exit(int);
int __wt_unsupported(const char *);

/* NVRTC's own declarations of these are switched off, with the rest of its device runtime. */
void *__cudaCDP2GetParameterBufferV2(void *, dim3, dim3, unsigned);
cudaError_t __cudaCDP2LaunchDeviceV2(void *, cudaStream_t);
cudaError_t __cudaCDP2Malloc(void **, size_t);
cudaError_t __cudaCDP2Free(void *);
cudaError_t __cudaCDP2GetLastError();
cudaError_t __cudaCDP2PeekAtLastError();

/* The compiler turns <<<>>> into these two. */
__WT_INLINE void *cudaGetParameterBufferV2(void *kernel, dim3 grid, dim3 block, unsigned shared)
{
    return __cudaCDP2GetParameterBufferV2(kernel, grid, block, shared);
}

__WT_INLINE cudaError_t cudaLaunchDeviceV2(void *parameters, cudaStream_t stream)
{
    return __cudaCDP2LaunchDeviceV2(parameters, stream);
}
}
