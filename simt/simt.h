/* The PTX interpreter. Load a program once; then, for each problem, make a run, give it buffers,
 * call the launcher or launch a kernel, and read the findings, counters, plan and outputs. */
#pragma once

#include "simt/finding.h"

#include <stdbool.h>

typedef struct SimtProgram SimtProgram;
typedef struct SimtRun SimtRun;

/* `source_file` is the name the learner's file was compiled under. Text that does not parse
 * returns NULL. An instruction we do not know is an `unsupported` finding of the run that meets
 * it. A program serves one run at a time. */
SimtProgram *simt_program_load(const char *ptx, const char *source_file, GError **error);
void simt_program_free(SimtProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SimtProgram, simt_program_free)

typedef struct {
    const char *name, *source_name; /* mangled, and plain: "gemm" */
    bool is_kernel;
    uint32_t line;
    uint32_t n_parameters;
    const uint32_t *parameter_sizes;    /* bytes */
    const char *const *parameter_names; /* each NULL unless compiled with -G */
} SimtFunction;

/* The functions that the program defines. */
const SimtFunction *simt_program_functions(const SimtProgram *program, uint32_t *count);

/* The first whose mangled or plain name is `name`, or NULL. */
const SimtFunction *simt_program_find(const SimtProgram *program, const char *name);

typedef struct {
    uint32_t x, y, z;
} Dim3;

/* The launch limits that apply, and what the launcher is told when it asks. */
typedef struct {
    const char *name;
    uint32_t major, minor, sms;
    uint32_t max_threads_per_block, max_threads_per_sm, registers_per_sm;
    uint32_t shared_per_block, shared_per_block_optin, shared_per_sm;
} SimtDevice;

typedef enum {
    SIMT_EVENT_LINE,    /* the lanes start a source line, or its next trip */
    SIMT_EVENT_BRANCH,  /* a conditional branch; `taken` has the lanes that jump */
    SIMT_EVENT_GLOBAL,  /* an access; `cost` is its sectors */
    SIMT_EVENT_SHARED,  /* an access; `cost` is its wavefronts */
    SIMT_EVENT_BARRIER, /* the lanes arrive at a block barrier */
    SIMT_EVENT_EXIT,
} SimtEventKind;

/* One step of one warp. Its pointers last only as long as the call that reports it. */
typedef struct {
    SimtEventKind kind;
    uint32_t launch, warp; /* the warp within its block */
    uint64_t block;        /* linear, x fastest */
    uint32_t line;
    uint32_t site;    /* tells apart the instructions of one line */
    uint32_t mask;    /* the active lanes */
    uint32_t present; /* the lanes this warp was launched with */
    uint64_t clock;   /* instructions this warp has run */
    uint32_t taken;
    uint32_t loop_exits; /* of a branch that can leave a loop: the lanes that leave */
    bool in_loop_test;   /* this branch can leave a loop */
    const char *array;
    const uint32_t *offsets; /* per lane, bytes into the array (global) or into shared memory */
    uint32_t size, cost;     /* bytes per lane */
    bool is_store;
} SimtEvent;

typedef struct {
    SimtDevice device;
    uint64_t max_instructions; /* warp instructions, over the launcher and all its launches */
    uint32_t warp_allowance;   /* and this many more for each warp of a very large grid */
    uint64_t max_memory;       /* bytes the learner's code may allocate */
    uint32_t max_output;       /* bytes it may print */
    uint32_t threads;          /* 0 for one per core */
    bool plan_only;            /* record the plan; buffers have no contents and no kernel runs */
    /* File-scope variables that the launcher may reach only by copying; NULL-terminated, or NULL.
     */
    const char *const *device_variables;
    /* Called in a fixed order, on the calling thread, for every kernel step; may be NULL. */
    void (*observe)(const SimtEvent *event, void *data);
    void *observer_data;
    const gint *cancel; /* when another thread sets it, the run ends as limit_exceeded; or NULL */
} SimtOptions;

SimtRun *simt_run_new(SimtProgram *program, const SimtOptions *options);
void simt_run_free(SimtRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SimtRun, simt_run_free)

typedef enum {
    SIMT_INPUT,  /* has contents; writing to it is input_modified */
    SIMT_OUTPUT, /* starts unwritten; storing an unwritten value in it is an error */
    SIMT_INOUT,  /* an output that has contents */
} SimtRole;

typedef struct {
    const char *name;
    SimtRole role;
    uint64_t size;         /* bytes, under 2 GiB */
    uint32_t element_size; /* for messages: A[70] */
    uint32_t columns;      /* for messages: row 1, column 3; or 0 */
    const void *contents;  /* copied; NULL for an output */
} SimtBuffer;

/* Device memory, aligned as cudaMalloc's is. Returns its address. */
uint64_t simt_run_add_buffer(SimtRun *run, const SimtBuffer *buffer);

/* Runs a launcher as the host's one thread, and each launch it makes. Each argument is the bits of
 * a parameter of up to 8 bytes, one per parameter. */
void simt_run_call(SimtRun *run, const SimtFunction *launcher, const uint64_t *arguments);

/* Launches one kernel. Each argument points at the bytes of a parameter. */
void simt_run_launch(SimtRun *run, const SimtFunction *kernel, Dim3 grid, Dim3 block,
                     uint32_t dynamic_shared, const void *const *arguments);

/* Findings, in the order met. A run that could not go on has an error among them. */
const GPtrArray *simt_run_findings(const SimtRun *run);

/* False if the run stopped early, so that its outputs mean nothing. */
bool simt_run_finished(const SimtRun *run);

/* What the learner's code printed; not yet printable. */
const char *simt_run_output(const SimtRun *run);

/* A buffer's bytes. Unwritten ones are 0xff, a NaN in every floating type. */
const void *simt_run_contents(const SimtRun *run, uint64_t address);

/* Whether anything was ever stored at this byte of a buffer. */
bool simt_run_was_written(const SimtRun *run, uint64_t address);

/* The first line that stored to a buffer, or 0. */
uint32_t simt_run_store_line(const SimtRun *run, uint64_t address);

/* Kernels only. Atomics count as neither loads nor stores; cp.async as a global load and a shared
 * store. */
#define SIMT_COUNTERS(X)                                                                     \
    X(warp_instructions)                                                                     \
    X(thread_instructions) /* over 32 * warp_instructions, this is the SIMD efficiency */    \
    X(branches)                                                                              \
    X(divergent_branches)                                                                    \
    X(global_load_bytes)                                                                     \
    X(global_load_requests)                                                                  \
    X(global_load_sectors)                                                                   \
    X(global_store_bytes)                                                                    \
    X(global_store_requests)                                                                 \
    X(global_store_sectors)                                                                  \
    X(global_wide_load_bytes) /* asked for 16 bytes at a time */                             \
    X(shared_load_bytes)                                                                     \
    X(shared_load_requests)                                                                  \
    X(shared_load_wavefronts)                                                                \
    X(shared_load_conflicts)                                                                 \
    X(shared_store_bytes)                                                                    \
    X(shared_store_requests)                                                                 \
    X(shared_store_wavefronts)                                                               \
    X(shared_store_conflicts)                                                                \
    X(atomics)                  /* per lane */                                               \
    X(barriers)                 /* per warp arriving at a block barrier */                   \
    X(multiply_adds)            /* floating-point fma, per lane */                           \
    X(matrix_multiply_adds)     /* on matrix cores */                                        \
    X(overlapped_multiply_adds) /* between the same barriers as a global load; on no line */ \
    X(grid_blocks)              /* on no line */

#define AS_FIELD(name) uint64_t name;
typedef struct {
    SIMT_COUNTERS(AS_FIELD)
} SimtCounters;
#undef AS_FIELD

/* Indexed by source line; line 0 holds what has none. */
const SimtCounters *simt_run_line_counters(const SimtRun *run, uint32_t *n_lines);
SimtCounters simt_run_counters(const SimtRun *run);

/* What the launcher itself ran, which the counters leave out. */
uint64_t simt_run_launcher_instructions(const SimtRun *run);

typedef enum {
    SIMT_ALLOCATE,
    SIMT_FREE,
    SIMT_COPY,
    SIMT_UPLOAD,
    SIMT_SET,
    SIMT_LAUNCH
} SimtStepKind;

/* One thing the launcher asked of the device. Addresses are the interpreter's. */
typedef struct {
    SimtStepKind kind;
    uint32_t line;
    uint64_t to, from, size; /* ALLOCATE and FREE: `to`; COPY is within the device */
    uint8_t value;           /* SET */
    const uint8_t *bytes;    /* `size` of them: UPLOAD's data, or LAUNCH's packed parameters */
    const SimtFunction *kernel;
    Dim3 grid, block;
    uint32_t static_shared, dynamic_shared;
    uint64_t stream; /* of a LAUNCH; 0 is the default */
} SimtStep;

const SimtStep *simt_run_plan(const SimtRun *run, uint32_t *count);

typedef struct {
    uint64_t base;      /* as from simt_run_add_buffer or an ALLOCATE step */
    const char *symbol; /* the mangled name, if it is a __device__ or __constant__ variable */
} SimtPlace;

/* Whether 8 bytes of a plan are a device address, and if so which array it was derived from. */
bool simt_run_locate(const SimtRun *run, uint64_t address, SimtPlace *place);
