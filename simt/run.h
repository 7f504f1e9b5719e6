/* The inside of a program, and of a run, whose state outlasts its launches. */
#pragma once

#include "simt/decode/code.h"

struct SimtProgram {
    PtxModule *module;
    GArray *functions;               /* copies of the module's defined ones */
    Code *(*codes)[CODE_KIND_COUNT]; /* by the module's index */
    bool *is_named_by_kernels;       /* by a variable's index */
};

/* Decodes a function when it is first needed. */
const Code *program_code(SimtProgram *program, const PtxFunction *function, CodeKind kind);

typedef struct SimtHost SimtHost;
typedef struct SimtCall SimtCall;
typedef struct Journal Journal;
typedef struct Native Native;

struct SimtRun {
    SimtProgram *program; /* in a native run, whoever drives it sets this for each launch */
    SimtOptions options;
    GPtrArray *arrays; /* by number; the first is NULL */
    Array *first_live;
    Native *native;     /* NULL unless the host program is native; see native.h */
    uint32_t host_line; /* of that program's latest call */
    Journal *journal;
    _Atomic uint64_t n_blocks_started; /* by the pass that is running */
    uint64_t first_faulty_block;       /* of the latest launch to add an error */
    GStringChunk *strings;
    GPtrArray *findings;
    GString *output;
    GArray *lines;        /* SimtCounters */
    GArray *origins;      /* of unwritten values */
    _Atomic int64_t fuel; /* what is left of the instruction budget */
    uint64_t allocated, shadow_bytes;
    uint64_t host_bytes; /* that have been allocated, copied or set, other than in repeats */
    uint64_t launcher_instructions, n_calls, n_sampled_transfers;
    uint32_t n_launches, allowed_warps;
    uint32_t n_threads_started; /* beside the caller's; each has run at least one block */
    uint32_t time;              /* the race check's clock */
    uint32_t next_owner;        /* the parallel pass's proof numbers threads across launches */
    uint32_t n_listed;          /* accesses in the race check's lists */
    uint32_t order_line;        /* the first at which the order of threads can show; or 0 */
    const Array *raced;         /* the first buffer to have had a race that it allows; or NULL */
    uint32_t garbage_line;      /* the first to read a partly written word; or 0 */
    Array *grid_barrier;
    struct Repeats *repeats;
    struct Dataflow *dataflow;
    bool is_deadlocked, is_endless;
    bool waits_on_flag;   /* one of its kernels does */
    bool allows_races;    /* on one of its buffers */
    const SimtHost *host; /* set by whoever drives the run; may be NULL */
    const SimtCall *call; /* the one being served */
    SparsePool pool;
    bool is_host_memory_touched; /* by a kernel, which is a fault */
    bool is_stopped, is_out_of_memory;
    bool is_abandoned; /* by whoever samples it, so that it takes no more findings */
};

#define EACH_LIVE_ARRAY(array, run) \
    for (Array *array = (run)->first_live; array; array = array->next_live)

/* "launcher" or "program", for findings about what the host does. */
static inline const char *run_host_noun(const SimtRun *run)
{
    return run->native ? "program" : "launcher";
}

/* Whether the run is sampled and tells unknown values from known ones. */
static inline bool run_is_doubtful(const SimtRun *run)
{
    return run->options.sampling && !run->pool.guesses;
}

/* Adds a finding unless one like it is there already, or there are too many; then returns NULL. */
Finding *run_report(SimtRun *run, Verdict kind, Severity severity, uint32_t line,
                    uint32_t other_line, const char *advice, const char *format, ...)
    G_GNUC_PRINTF(7, 8);
bool run_has_reported(const SimtRun *run, Verdict kind, Severity severity, uint32_t line,
                      uint32_t other_line);

/* Reports an error and ends the run. */
void run_stop(SimtRun *run, Verdict kind, uint32_t line, const char *advice, const char *format,
              ...) G_GNUC_PRINTF(5, 6);

/* Counts `size` bytes against the memory limit; past it, stops the run and returns false. */
bool run_charge_memory(SimtRun *run, uint64_t size, uint32_t line);

/* These three add arrays that do not count against it. A variable's starts as zeros. */
Array *run_add_array(SimtRun *run, Space space, uint64_t size, const char *name, bool has_contents);
Array *run_add_variable(SimtRun *run, const PtxVariable *variable);
Array *run_add_buffer(SimtRun *run, Space space, const SimtBuffer *buffer);

/* An array that counts against the memory limit; past it, stops the run and returns NULL. */
Array *run_allocate(SimtRun *run, Space space, uint64_t size, const char *name, uint32_t line);
void run_release(SimtRun *run, Array *array);

/* Where, in an array of each line's SimtCounters, to count what belongs to no line. */
SimtCounters *counters_of_no_line(GArray *lines);

/* The global, constant or host array that an address was derived from, or NULL. */
Array *run_array_at(const SimtRun *run, uint64_t address);

static inline bool run_overlooks(const SimtRun *run, Verdict kind)
{
    return run->options.overlooked >> kind & 1;
}
