/* A launch as a piece of work, which holds its own copy of the kernel's arguments. */
#pragma once

#include "libcudart/process.h"

/* A cudaKernelNodeParams, which is also all that any launch is given. */
typedef struct {
    const void *function;
    Dim3 grid, block;
    unsigned dynamic_shared;
    void **arguments;
} LaunchRequest;

/* The caller frees the work's `data`. It is NULL, after a misuse, if there is no such kernel. */
StreamJob launch_work(const LaunchRequest *request, bool is_cooperative);

/* In children.c: lets kernels launch others, and makes those launches once their parent's is over.
 */
void children_start(Runtime *runtime);
void children_launch(Runtime *runtime, uint64_t stream);
