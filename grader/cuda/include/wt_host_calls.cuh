/* The calls that reach the interpreter. A compile for ptxas drops the launcher, and them with it. */
#pragma once

#include "simt/host_calls.h"

extern "C" {
int __wt_memcpy(void *, const void *, unsigned long long, int);
int __wt_memset(void *, int, unsigned long long);
int __wt_malloc_managed(void **, unsigned long long);
int __wt_set_max_shared(const void *, int);
int __wt_device_property(int);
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
