/* The rates and latencies of a GPU. Times are in cycles of the SMs' clock. */
#pragma once

#include "answers/device.h"

#include <stdbool.h>
#include <stdint.h>

enum { SCHEDULERS = 4, MAX_SM_WARPS = 64, LINE_BYTES = 128, LINE_SECTORS = 4, PAGE_LINES = 8 };

/* Each scheduler has its own arithmetic pipes. All four share PIPE_MEMORY, the way into L1. */
typedef enum {
    PIPE_ANY, /* work that several pipes can do, so only the issue slot limits it */
    PIPE_FP32,
    PIPE_MULTIPLY, /* of integers */
    PIPE_LOGIC,    /* also comparisons, shifts, minimum and maximum */
    PIPE_HALF,
    PIPE_FP64,
    PIPE_SPECIAL,
    PIPE_TENSOR,
    PIPE_MEMORY,
    PIPE_COUNT,
} Pipe;

/* The cycles that one request keeps a path busy: the larger of `least` and the rest. */
typedef struct {
    double least, fixed, per_sector;
} RequestCost;

typedef struct {
    const Device *device;
    bool is_calibrated;
    double hertz;
    double interval[PIPE_COUNT]; /* between two warp instructions in a pipe */
    double latency[PIPE_COUNT];  /* until a dependent instruction may issue */
    double tensor_rate;          /* 16-bit multiply-adds a cycle, for one scheduler */

    double shared_latency, l1_latency, l2_latency, dram_latency;
    double l1_bytes;       /* together with shared memory */
    double l1_interval;    /* between two wavefronts, each of 128 bytes */
    double l2_bytes;       /* that a kernel can count on */
    double l2_dirty_bytes; /* that can stay in L2 without being written back */
    /* What a request for one line costs L2, as seen by an SM while all the others ask too. */
    RequestCost l2_read, l2_write;
    double dram_rate; /* bytes a cycle */
    double host_rate; /* bytes a second */
} Chip;

/* False, with an input error, if the device lacks a figure that the model needs. */
bool chip_init(Chip *chip, const Device *device, GError **error);

static inline double request_cycles(RequestCost cost, double sectors)
{
    return MAX(cost.least, cost.fixed + cost.per_sector * sectors);
}

/* What follows was measured on an H100, and is taken to hold for other chips too. */

#define LAUNCH_SECONDS 2.05e-6
#define HOST_COPY_SECONDS 2.5e-6
#define PAGEABLE_RATE 10e9 /* bytes a second, to or from memory that is not pinned */

/* DRAM moves pieces of 64 bytes. Opening a page of 1 KiB costs as much as so many bytes more, and
 * pages can be opened only so often, however little is moved. */
#define DRAM_PAGE_COST 38.0
#define DRAM_LEAST_PAGE_COST 140.0

/* On top of its least latency, DRAM has a random one with this mean when idle and when busy. */
#define DRAM_IDLE_WAIT 85.0
#define DRAM_BUSY_WAIT 310.0

/* Each slice of L2 applies the atomics for its stretches of memory, a sector at a time, for all the
 * SMs. An atomic on the same sector as the one before must also wait for its result. */
#define L2_SLICES 80.0
#define ATOMIC_STRETCH_BYTES 256
#define ATOMIC_SECTOR_CYCLES 1.3
#define ATOMIC_INTEGER_CYCLES 1.45
#define ATOMIC_FLOAT_CYCLES 3.5

#define BLOCK_INTERVAL 157.0 /* between the starts of two blocks on one SM */
#define BLOCK_REFILL 225.0   /* from the end of a block to the start of the next in its place */
#define BARRIER_LATENCY 11.0
#define BARRIER_INTERVAL 2.0 /* between the arrivals of two warps, anywhere on the SM */

#define BRANCH_CYCLES 5.0       /* until the next instruction, if the branch is not taken */
#define TAKEN_BRANCH_CYCLES 7.0 /* more, if it is */
#define PREDICATE_LATENCY 13.0  /* from a comparison to a branch on it */
#define SPECIAL_REGISTER_LATENCY 24.0
#define CONSTANT_LATENCY 28.0
#define SHUFFLE_CYCLES 1.0
#define WIDE_MULTIPLY_INTERVAL 4.0
#define FENCE_LATENCY 500.0
