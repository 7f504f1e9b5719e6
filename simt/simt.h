/* A simulated GPU: an interpreter of PTX that checks and counts what it runs.
 *
 * Load a program once. For each problem, make a run, which is the device's memory and what has been
 * found so far; give it buffers; launch kernels; and read the findings, counters and outputs. The
 * device runs any launch that it is given, to its end. Streams, copies, launch limits and the rest
 * of CUDA's rules belong to runtime/, which drives the device through this file and host.h.
 *
 * Inside, ptx/ parses the text and decode/ turns a kernel into simple instructions. machine/ runs
 * those a warp at a time, with the arithmetic of alu/, and observers/ check and count what it does.
 * launch.c puts a machine and its observers together. */
#pragma once

#include "simt/finding.h"
#include "simt/ptx/ptx.h"

#include <stdbool.h>

typedef struct SimtProgram SimtProgram;
typedef struct SimtRun SimtRun;
typedef struct SimtSampling SimtSampling;
typedef struct SimtWatcher SimtWatcher;

/* `source_file` is the name the learner's file was compiled under. Text that does not parse
 * returns NULL. An instruction we do not know is an `unsupported` finding of the run that meets
 * it. A program serves one run at a time. */
SimtProgram *simt_program_load(const char *ptx, const char *source_file, GError **error);

/* The same for a module that is parsed already, which it takes. NULL gives NULL. */
SimtProgram *simt_program_new(PtxModule *module);
void simt_program_free(SimtProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SimtProgram, simt_program_free)

typedef struct {
    uint32_t x, y, z;
} Dim3;

enum { MAX_WARPS = 32 }; /* in a block */

static inline uint64_t dim3_volume(Dim3 size)
{
    return (uint64_t)size.x * size.y * size.z;
}

typedef PtxFunction SimtFunction;

/* The functions that the program defines. */
const SimtFunction *simt_program_functions(const SimtProgram *program, uint32_t *count);

/* The first whose mangled or plain name is `name`, or NULL. */
const SimtFunction *simt_program_find(const SimtProgram *program, const char *name);

/* The kernel that a function pointer names, or NULL. */
const SimtFunction *simt_program_kernel_at(const SimtProgram *program, uint64_t address);

/* The chip that the device stands for. */
typedef struct {
    const char *name;
    uint32_t major, minor, sms;
    uint32_t max_threads_per_block, max_threads_per_sm, registers_per_sm;
    uint32_t shared_per_block, shared_per_block_optin, shared_per_sm;
} SimtDevice;

/* How many blocks it can hold at once, if their registers do not set the limit. */
uint32_t simt_device_resident_blocks(const SimtDevice *device, uint32_t threads, uint32_t shared);

/* A GPU runs blocks and warps in no fixed order. These are some that it could, the same on every
 * machine. In each, a block that waits makes way for others, as many as the device holds. */
typedef enum {
    SCHEDULE_IN_ORDER,    /* each block in turn, and its warps from barrier to barrier */
    SCHEDULE_REVERSED,    /* the same, with the last block and the last warp first */
    SCHEDULE_INTERLEAVED, /* several blocks at once, changing warps at every atomic and poll */
    SCHEDULE_SHUFFLED,    /* the same, with warps and blocks going at uneven speeds */
    SCHEDULE_COUNT,
} SimtSchedule;

/* One lane's step onto a source line. It names the same moment in every repetition of a run. */
typedef struct {
    uint64_t block; /* linear, x fastest */
    uint32_t launch;
    uint32_t step; /* counts the warp's own, from 0 */
    uint32_t line; /* 0 in a place that is nowhere */
    uint8_t warp, lane;
} RunPlace;

/* "thread (3, 1) of block (0, 2)"; the caller frees it. `thread` counts within its block. */
char *simt_describe_thread(Dim3 grid, Dim3 block, uint64_t block_number, uint32_t thread);

/* "(3, 1)", or "3" if `size` has one dimension; the caller frees it. */
char *simt_describe_position(Dim3 size, uint64_t index);

/* The position with this linear number, x fastest. */
Dim3 simt_position(Dim3 size, uint64_t index);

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
    uint32_t
        ways; /* of a shared access: the most words that one wavefront's lanes want of a bank */
    bool is_store;
} SimtEvent;

typedef struct {
    SimtDevice device;
    uint64_t max_instructions; /* warp instructions, over the host's thread and all launches */
    uint32_t warp_allowance;   /* and this many more for each warp of a very large grid */
    uint64_t max_memory;       /* bytes the learner's code may allocate */
    uint32_t max_output;       /* bytes it may print */
    uint64_t max_history;      /* bytes for the race check of a native run (native.h) */
    uint32_t threads;          /* 0 for as many as the work is worth, up to one a core */
    SimtSchedule schedule;
    bool is_dry; /* device memory has bounds but no contents, and no kernel runs */
    /* An experiment: shared memory is cleared whenever threads synchronise. A kernel that still
     * gives the right result passes nothing through it. */
    bool forgets_shared;
    /* Kinds of fault, as bits by Verdict, that are reported only if they end the run. It goes on as
     * a lenient device would: a load outside an array gives zero and a store there is dropped, any
     * address is aligned, and what nothing has written holds zero. */
    uint32_t overlooked;
    bool ends_at_race; /* the first block with a race is the last to run */
    /* The registers that a thread of a kernel takes on the chip, or 0 if that is not known. It is
     * called only for a program that asks about occupancy, and may be NULL. */
    uint32_t (*registers_of)(const SimtFunction *kernel, void *data);
    void *registers_data;
    /* Called in a fixed order, on the calling thread, for every kernel step; may be NULL. */
    void (*observe)(const SimtEvent *event, void *data);
    void *observer_data;
    SimtWatcher *watcher;         /* see machine/observer.h; may be NULL */
    const SimtSampling *sampling; /* see sample.h; NULL for a run of every block */
    const gint *cancel; /* when another thread sets it, the run ends as limit_exceeded; or NULL */
} SimtOptions;

/* The message of the finding that a cancelled run ends with. */
#define SIMT_CANCELLED "The run was cancelled."

SimtRun *simt_run_new(SimtProgram *program, const SimtOptions *options);
void simt_run_free(SimtRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SimtRun, simt_run_free)

typedef enum {
    SIMT_INPUT,  /* has contents; writing to it is input_modified */
    SIMT_OUTPUT, /* starts unwritten; storing an unwritten value in it is an error */
    SIMT_INOUT,  /* an output that has contents */
} SimtRole;

/* Computes `size` bytes of a buffer, from `offset` on. Both are multiples of the size of a scalar.
 */
typedef void SimtFill(const void *recipe, uint64_t offset, uint32_t size, void *bytes);

typedef struct {
    const char *name;
    SimtRole role;
    uint64_t size;         /* bytes; under 2 GiB, unless the run is sampled */
    uint32_t element_size; /* for messages: A[70] */
    uint32_t columns;      /* for messages: row 1, column 3; or 0 */
    const void *contents;  /* copied; NULL for an output */
    SimtFill *fill;        /* gives the contents instead, as it must in a sampled run; or NULL */
    GBytes *recipe;        /* for `fill`; the run keeps a reference */
    /* Threads of one launch may race on it. Such a race is no finding, but makes simt_run_may_vary
     * true. Work on different streams must still be ordered. */
    bool allows_races;
} SimtBuffer;

/* Device memory, aligned as cudaMalloc's is. Returns its address. */
uint64_t simt_run_add_buffer(SimtRun *run, const SimtBuffer *buffer);

typedef struct SimtFootprint SimtFootprint;

typedef struct {
    const SimtFunction *kernel;
    Dim3 grid, block; /* within the chip's limits */
    uint32_t dynamic_shared;
    uint32_t line;
    const uint8_t *parameters;       /* packed */
    const uint8_t *parameter_states; /* of each of those bytes; NULL if all are written */
    bool is_cooperative;             /* its blocks may all wait for each other */
    bool is_serial; /* run it on one core, where it is known which writes change nothing */
    /* A search for an error: it ends with the first block that adds one. It starts at block
     * `first_block` and wraps around, unless the order of the blocks can matter. It also ends once
     * `max_blocks` have finished, if that is not 0. */
    bool is_search;
    uint64_t first_block, max_blocks;
    SimtFootprint *footprint; /* gets the bytes that it touches (footprint.h); may be NULL */
} SimtLaunch;

/* The bytes of shared memory that a kernel declares. */
uint32_t simt_run_static_shared(SimtRun *run, const SimtFunction *kernel);

/* Runs a kernel. One that only repeats earlier work is not counted; see repeats.h. */
void simt_run_launch(SimtRun *run, const SimtLaunch *launch);

/* After the last launch, adds the findings that only the finished outputs show. */
void simt_run_finish(SimtRun *run);

/* Findings, in the order met. A run that could not go on has an error among them. */
const GPtrArray *simt_run_findings(const SimtRun *run);

/* How much of `max_instructions` is left. Slow steps cost more than one instruction. */
uint64_t simt_run_budget_left(const SimtRun *run);

/* False if the run stopped early, so that its outputs mean nothing. */
bool simt_run_finished(const SimtRun *run);

/* How much of its instruction budget the run has used. */
uint64_t simt_run_charged(const SimtRun *run);

/* Whether another schedule might give another result: the run had atomics, volatile accesses or
 * partial barriers whose order can show, raced on a buffer that allows it, or read a word of which
 * only some bytes were written. */
bool simt_run_may_vary(const SimtRun *run);

/* `other` ran under another schedule than a run that passed. If it shows a fault, adds a finding
 * that says so, and returns true. `wrong` describes its output if that is wrong, or is NULL. */
bool simt_run_explain_schedule(const SimtRun *other, const char *wrong, GPtrArray *findings);

/* What the learner's code printed; not yet printable. */
const char *simt_run_output(const SimtRun *run);

/* A buffer's bytes. Unwritten ones are 0xff, a NaN in every floating type. */
const void *simt_run_contents(const SimtRun *run, uint64_t address);

/* Whether anything was ever stored at this byte of a buffer. */
bool simt_run_was_written(const SimtRun *run, uint64_t address);

/* The first line that stored to a buffer, or 0. */
uint32_t simt_run_store_line(const SimtRun *run, uint64_t address);

/* What kernels did, and the launcher's use of memory; docs/labs.md explains each. Atomics count as
 * neither loads nor stores, and cp.async as a global load and a shared store. Those from
 * `overlapped_multiply_adds` on belong to no source line. */
#define SIMT_COUNTERS(X)         \
    X(warp_instructions)         \
    X(thread_instructions)       \
    X(branches)                  \
    X(divergent_branches)        \
    X(global_load_bytes)         \
    X(global_load_requests)      \
    X(global_load_sectors)       \
    X(global_store_bytes)        \
    X(global_store_requests)     \
    X(global_store_sectors)      \
    X(global_wide_load_bytes)    \
    X(narrow_read_bytes)         \
    X(other_read_bytes)          \
    X(idle_read_lanes)           \
    X(other_read_sectors)        \
    X(wasted_read_bytes)         \
    X(wanted_read_bytes)         \
    X(wasted_write_bytes)        \
    X(shared_load_bytes)         \
    X(shared_load_requests)      \
    X(shared_load_wavefronts)    \
    X(shared_load_conflicts)     \
    X(shared_store_bytes)        \
    X(shared_store_requests)     \
    X(shared_store_wavefronts)   \
    X(shared_store_conflicts)    \
    X(broadcast_load_bytes)      \
    X(constant_load_bytes)       \
    X(local_load_bytes)          \
    X(local_bytes)               \
    X(atomics)                   \
    X(shared_atomics)            \
    X(global_atomics)            \
    X(global_atomic_conflicts)   \
    X(shared_atomic_conflicts)   \
    X(shuffles)                  \
    X(load_waits)                \
    X(kernel_host_bytes)         \
    X(barriers)                  \
    X(multiply_adds)             \
    X(scalar_multiplies)         \
    X(matrix_multiply_adds)      \
    X(overlapped_multiply_adds)  \
    X(unoverlapped_multiplies)   \
    X(stalled_load_bytes)        \
    X(copied_bytes)              \
    X(host_copy_bytes)           \
    X(serial_copy_bytes)         \
    X(device_copy_bytes)         \
    X(host_access_bytes)         \
    X(unfreed_bytes)             \
    X(redone_load_sectors)       \
    X(launches)                  \
    X(grid_threads)              \
    X(grid_blocks)               \
    X(longest_warp_instructions) \
    X(busiest_warp_read_bytes)   \
    X(busiest_block_read_bytes)  \
    X(busiest_block_write_bytes) \
    X(busiest_address_atomics)   \
    X(busiest_block_atomics)

#define AS_FIELD(name) uint64_t name;
typedef struct {
    SIMT_COUNTERS(AS_FIELD)
} SimtCounters;
#undef AS_FIELD

void simt_counters_add(SimtCounters *total, const SimtCounters *more);

/* Indexed by source line; line 0 holds what has none. */
const SimtCounters *simt_run_line_counters(const SimtRun *run, uint32_t *n_lines);
SimtCounters simt_run_counters(const SimtRun *run);

/* What the host's thread ran, which the counters leave out. */
uint64_t simt_run_launcher_instructions(const SimtRun *run);

/* The counters of the launches that changed no output, and whose results nothing read. */
SimtCounters simt_run_idle_counters(const SimtRun *run);
