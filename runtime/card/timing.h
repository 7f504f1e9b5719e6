/* What is measured on a GPU. */
#pragma once

#include <stdint.h>

typedef struct {
    double median, fastest, slowest; /* seconds */
    uint32_t runs;                   /* 0 if this was not timed */
} GpuTiming;

/* One of the kernels that a launcher starts, with the sizes of its first launch. */
typedef struct {
    char *name;
    uint32_t launches, threads, registers, shared_bytes, local_bytes;
    uint64_t blocks;
    uint32_t blocks_per_sm; /* as the driver works it out for this card */
    double occupancy;       /* 0 to 1 */
    double seconds;         /* of all its launches in one call of the launcher */
} GpuKernel;
