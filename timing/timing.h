/* Predicts how long a GPU takes over some launches, copies and sets, and says why.
 *
 * A launch at full size has far too many instructions to run, so a few blocks stand for the rest.
 *
 *  1. lower.c rewrites the kernel's PTX as the instructions that NVIDIA's assembler would issue,
 *     and schedule.c puts them in the assembler's order.
 *  2. record.c runs blocks on the interpreter, and writes down each warp's path and addresses. Only
 *     the instructions that decide a path or an address are run (slice.c). sample.c chooses the
 *     blocks, spread over the grid.
 *  3. l2.c plays the addresses of the whole grid through a model of the L2 cache, to find how much
 *     of each array has to come from DRAM.
 *  4. sm.c replays the recorded warps on one streaming multiprocessor (SM), cycle by cycle, with
 *     its schedulers, pipes and barriers. memory.c gives it an L1 cache, and its share of the
 *     bandwidth of L2 and DRAM. estimate.c extends that time to the whole grid.
 *  5. explain.c names the limiter, and simulates again with one fault mended, to find the gain.
 *
 * The chip's constants are in chip.c. A prediction is the same on every machine. */
#pragma once

#include "answers/device.h"
#include "simt/simt.h"

typedef struct SimtTransfer SimtTransfer; /* see simt/sample.h */

/* The parts of a GPU that have a peak rate. */
/*    id  key  name */
#define TIMING_UNITS(X)                             \
    X(DRAM, "dram", "DRAM")                         \
    X(L2, "l2", "L2 cache")                         \
    X(L1, "l1", "L1 cache and shared memory")       \
    X(ATOMICS, "atomics", "atomics on one address") \
    X(ISSUE, "issue", "instruction issue")          \
    X(FP32, "fp32", "FP32 pipe")                    \
    X(INTEGER, "integer", "integer pipe")           \
    X(FP64, "fp64", "FP64 pipe")                    \
    X(SPECIAL, "special", "special function pipe")  \
    X(TENSOR, "tensor", "tensor cores")

/* What else can decide a time. */
#define TIMING_OTHER_LIMITERS(X)                                    \
    X(BANK_CONFLICTS, "bank_conflicts", "bank conflicts")           \
    X(CONSTANTS, "constants", "constant memory")                    \
    X(SPILLS, "spills", "spills and local memory")                  \
    X(LATENCY, "latency", "latency, with too few warps to hide it") \
    X(BARRIERS, "barriers", "waiting at barriers")                  \
    X(BLOCK_LAUNCHES, "block_launches", "starting blocks")          \
    X(LAST_WAVE, "last_wave", "SMs left idle in the last wave")     \
    X(OVERHEAD, "launch_overhead", "the fixed cost of a launch")    \
    X(HOST_LINK, "host_link", "the link to the host")

/* Why a warp does not issue its next instruction. The keys are Nsight Compute's. */
#define TIMING_STALLS(X)                                                             \
    X(GLOBAL, "long_scoreboard", "waiting for global or local memory")               \
    X(SHARED, "short_scoreboard", "waiting for shared memory or a special function") \
    X(BARRIER, "barrier", "waiting at a barrier")                                    \
    X(SHARED_QUEUE, "mio_throttle", "the queue to shared memory is full")            \
    X(GLOBAL_QUEUE, "lg_throttle", "the queue to global memory is full")             \
    X(PIPE, "math_pipe_throttle", "its pipe is busy")                                \
    X(RESULT, "wait", "waiting for an arithmetic result or a branch")                \
    X(NOT_SELECTED, "not_selected", "ready, while another warp issues")

/* A limiter under TIMING_UNIT_COUNT is that unit. */
#define AS_ENUM(id, key, name) TIMING_##id,
typedef enum {
    TIMING_UNITS(AS_ENUM) TIMING_OTHER_LIMITERS(AS_ENUM) TIMING_LIMITER_COUNT,
    TIMING_UNIT_COUNT = TIMING_BANK_CONFLICTS,
} TimingLimiter;
#undef AS_ENUM

#define AS_ENUM(id, key, name) STALL_##id,
typedef enum { TIMING_STALLS(AS_ENUM) STALL_COUNT } TimingStall;
#undef AS_ENUM

typedef struct {
    const char *key;  /* for JSON */
    const char *name; /* for people */
} TimingName;

TimingName timing_limiter_name(TimingLimiter limiter);
TimingName timing_stall_name(TimingStall stall);

typedef enum {
    TIMING_KERNEL,
    TIMING_SET,
    TIMING_COPY_ON_DEVICE,
    TIMING_COPY_TO_DEVICE,
    TIMING_COPY_TO_HOST,
    TIMING_ON_HOST, /* which takes none of the device's time */
} TimingStepKind;

TimingName timing_step_name(TimingStepKind kind);
TimingStepKind timing_transfer_kind(const SimtTransfer *transfer);

/* A launch, a copy or a set. Identical launches make one step, whose figures are those of one. */
typedef struct {
    TimingStepKind kind;
    uint32_t line;  /* of the call, or 0 */
    uint32_t count; /* how often it was made */
    double seconds;
    TimingLimiter limiter;
    double busy[TIMING_UNIT_COUNT]; /* each unit's share of its peak, from 0 to 1 */
    double dram_read_bytes, dram_write_bytes;

    /* The rest is for kernels. */
    const char *kernel; /* its name in the source, as an interned string */
    Dim3 grid, block;
    uint32_t registers, blocks_per_sm; /* the most that an SM can hold */
    double waves;
    double occupancy;    /* the mean share of an SM's warp slots in use, while it has a block */
    double instructions; /* issued by warps */
    double flops;        /* two for a multiply-add, on tensor cores too */
    double l2_bytes;     /* between the SMs and L2 */
    double l1_hit_rate, l2_hit_rate; /* of loads, from 0 to 1 */
    double stalls[STALL_COUNT];      /* the cycles that a warp waits, for each instruction */
} TimingStep;

typedef struct {
    uint32_t line;
    double seconds;    /* a wait counts on the line that causes it */
    TimingStall stall; /* the commonest there */
} TimingLine;

/* The one change most worth making. */
typedef struct {
    char *text; /* "without the bank conflicts on line 17"; NULL if nothing tried gains a tenth */
    uint32_t line; /* or 0 */
    double gain;   /* the whole prediction's seconds, over what they would be then */
} TimingChange;

typedef struct {
    double seconds;        /* the sum of the steps, less what they overlap */
    double low, high;      /* the range in which the real time should lie */
    bool calibrated;       /* the model has been checked against this card */
    bool confident;        /* there are no doubts */
    GPtrArray *doubts;     /* whole sentences */
    TimingLimiter limiter; /* of the steps that take the most time */
    GArray *steps;         /* TimingStep, in the order first made */
    GArray *lines;         /* TimingLine, by rising line */
    TimingChange change;
    double flops; /* of all the launches */
    /* Of the blocks that the longest launch's time rests on, the one that did least; x fastest. */
    uint64_t shortest_block;
} Prediction;

static inline const TimingStep *prediction_step(const Prediction *prediction, guint index)
{
    return &g_array_index(prediction->steps, TimingStep, index);
}

/* The step that takes the most time in all. */
const TimingStep *prediction_longest(const Prediction *prediction);

void prediction_free(Prediction *prediction);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Prediction, prediction_free)

typedef struct Timing Timing;

/* Starts with cold caches. NULL, with an input error, for a device that cannot be modelled. */
Timing *timing_new(const Device *device, GError **error);
void timing_free(Timing *timing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timing, timing_free)

/* What the assembler says of a kernel, built for the device. With 0 registers they are guessed. */
typedef struct {
    uint32_t registers, stack_bytes, spill_store_bytes, spill_load_bytes;
} TimingResources;

/* Times a launch of optimised code, in place of running it. The run's memory, findings and budget
 * are left as they were. False, with an input error that says why, if it cannot be timed. The run's
 * program must outlast `timing`. */
bool timing_add_launch(Timing *timing, SimtRun *run, const SimtLaunch *launch,
                       const TimingResources *resources, GError **error);

/* Runs the launch just added, because later work may depend on what it stores. If it is too large,
 * only a few of its blocks are run, and the other blocks' results will be guessed from theirs. */
void timing_run_launch(Timing *timing, SimtRun *run, const SimtLaunch *launch);

void timing_add_transfer(Timing *timing, const SimtTransfer *transfer);

/* The step that was added last, which lasts until the next is. */
const TimingStep *timing_latest(Timing *timing);

/* A launch that goes as fast as DRAM can move `bytes`, or a pipe can do `pipe_seconds` of work. */
TimingStep timing_roof(const Timing *timing, double bytes, double pipe_seconds, TimingLimiter pipe);

/* Sums what was added. If work on several streams overlaps so that all is over sooner, at
 * `overlapped_seconds`, that is the time. The caller owns the result, which suggests no change yet.
 */
Prediction *timing_predict(Timing *timing, double overlapped_seconds);

/* Tries changes on the longest launch, for the `change` of a prediction. */
TimingChange timing_find_change(const Timing *timing);
