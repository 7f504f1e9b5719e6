/* The calls that reach the runtime. */
#pragma once

#include "toolchain/host_calls.h"

/* A compile for ptxas drops the launcher, unless a table of function pointers holds part of it.
 * ptxas then accepts undefined functions only under this prefix. */
#ifdef __CUDACC_EWP__
#define __wt_call __cuda_syscall_wt_call
#define __wt_create_stream __cuda_syscall_wt_create_stream
#endif

extern "C" {
size_t __wt_call(WtHostCall, size_t = 0, size_t = 0, size_t = 0, size_t = 0, size_t = 0, size_t = 0,
                 size_t = 0, size_t = 0);

/* This has a name of its own, so that a program which makes no stream can be told before it runs. */
cudaError_t __wt_create_stream(cudaStream_t *, unsigned);

/* The compiler turns <<<>>> into these two. */
__WT_INLINE void *cudaGetParameterBufferV2(void *kernel, dim3 grid, dim3 block, unsigned shared)
{
    return (void *)__wt_call(WT_HOST_CONFIGURE, (size_t)kernel, grid.x, grid.y, grid.z, block.x,
                             block.y, block.z, shared);
}

__WT_INLINE cudaError_t cudaLaunchDeviceV2(void *parameters, cudaStream_t stream)
{
    return (cudaError_t)__wt_call(WT_HOST_LAUNCH, (size_t)parameters, (size_t)stream);
}
}
