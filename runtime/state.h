/* The inside of a Runtime, shared by the files that carry out its calls. */
#pragma once

#include "runtime/clock.h"
#include "runtime/native.h"
#include "simt/sample.h"

typedef struct Streams Streams;
typedef struct Stream Stream;
typedef struct Ledger Ledger;

/* cudaMemcpy returns once it has taken its own copy of pageable memory. It has put up to this many
 * bytes on the device by then, but more may still be on their way. */
enum { PROMPT_UPLOAD_BYTES = 64 << 10 };

struct Runtime {
    SimtRun *device;
    uint32_t line; /* of the call being made */
    GArray *plan;  /* of RuntimeStep */
    Streams *streams;
    GHashTable *memories;       /* an Array, to what memory.c knows of it */
    GHashTable *shared_opt_ins; /* a kernel, to the dynamic bytes that it may have, plus 1 */
    uint64_t host_copy_bytes, device_copy_bytes, host_access_bytes; /* for the counters */
    bool may_overlap; /* a kernel may run beside another, or beside the host's use of its memory */
    bool has_streams; /* besides the default one */

    /* These are for a native program. */
    Ledger *ledger;          /* NULL for any other */
    GHashTable *suspicions;  /* a kernel, to what confirm.c knows of it */
    uint64_t library_result; /* see library.c */
    uint64_t device_bytes;
    uint64_t n_host_waits;
    uint32_t n_ignored_launches; /* since a fault */

    guint n_earlier_findings; /* when the call began */
    CudaError last_error;
    CudaError fault; /* a kernel's, which every call returns once the host has waited */
    bool is_fault_seen;
    guint n_final_findings; /* once there has been a misuse or a fault, how many are kept; else 0 */
};

/* runtime.c */

/* Takes the run. */
Runtime *runtime_around(SimtRun *device);

/* Appends to the plan, with a copy of the step's bytes. */
void runtime_record(Runtime *runtime, RuntimeStep step);

/* After a finding has stopped the run, lets the host go on to see `error`, and returns that. */
CudaError runtime_fail(Runtime *runtime, CudaError error);

/* The same, having first added to the latest finding that the call returns `error`. */
CudaError runtime_refuse(Runtime *runtime, CudaError error);

/* memory.c */

GHashTable *memories_new(void);

/* Adds the uses of memory that are legal, and that would explain a run with this verdict. */
void memories_explain(Runtime *runtime, Verdict verdict);

/* After a kernel's fault, reports each of its arguments that points at the host's memory. */
void memories_blame_arguments(Runtime *runtime, const SimtLaunch *launch);

/* streams.c */

Streams *streams_new(void);
void streams_free(Streams *streams);

/* NULL, after a misuse, if the handle is not a stream's. */
Stream *stream_find(Runtime *runtime, uint64_t handle);

/* Starts the next piece of work on a stream. `what` names it in findings: "the copy". Returns
 * whether earlier work may still be running beside it. */
bool stream_begin_work(Runtime *runtime, Stream *stream, const char *what);

/* Checks what that work touched against all that may run beside it, and remembers it. */
void stream_end_work(Runtime *runtime, Stream *stream, const SimtFootprint *footprint);

/* The parts of a GPU that each do one piece of work after another. */
typedef enum { ENGINE_COMPUTE, ENGINE_UPLOAD, ENGINE_DOWNLOAD, ENGINE_COUNT } Engine;

typedef struct {
    Engine engine;
    double duration;
    double share;    /* of the engine, from 0 to 1 */
    bool holds_host; /* which can start nothing else meanwhile, though CUDA does not promise so */
} EngineUse;

/* Puts the work that has begun on the timeline, as soon as its stream and its engine allow. */
void stream_take_time(Runtime *runtime, Stream *stream, TimeScale scale, const EngineUse *use);

/* When all the work so far is over. */
double streams_end_time(const Streams *streams, TimeScale scale);

/* The host waits for a stream's work so far; with NULL, for the whole device. */
void stream_wait(Runtime *runtime, Stream *stream);

/* Checks the host's own access against the work that it has not waited for. */
void streams_check_host(Runtime *runtime, const SimtHostAccess *access);

/* timeline.c: each of these is for work that has begun on the stream. */

/* Work that takes `seconds`, and uses the chip as `step` does. */
void timeline_spend(Runtime *runtime, Stream *stream, const TimingStep *step, double seconds,
                    bool holds_host);
void timeline_add_transfer(Runtime *runtime, Stream *stream, SimtTransfer transfer);

/* A launcher's launch, once the device has been given it. */
void timeline_add_launch(Runtime *runtime, Stream *stream);

/* ledger.c */

void ledger_free(Ledger *ledger);

/* Each of these is for work that has begun on the stream. The first makes the launch too. */
void ledger_launch(Runtime *runtime, Stream *stream, const SimtLaunch *launch);
void ledger_add_transfer(Runtime *runtime, Stream *stream, SimtTransfer transfer, bool holds_host);
void ledger_add_library_call(Runtime *runtime, Stream *stream, const LibraryWork *work);

/* confirm.c */

typedef struct {
    SimtCounters counters;
    bool is_comparable; /* those are of the optimised code, run to its end */
    bool has_fault;
} LaunchResult;

/* `entry` is the index of its LedgerEntry. */
LaunchResult confirmed_launch(Runtime *runtime, const NativeHooks *hooks, guint entry,
                              const SimtLaunch *launch);
