/* The inside of a Runtime, shared by the files that carry out its calls. */
#pragma once

#include "runtime/calls.h"

typedef struct Streams Streams;
typedef struct Stream Stream;

struct Runtime {
    SimtRun *device;
    uint32_t line; /* of the call being made */
    GArray *plan;  /* of RuntimeStep */
    Streams *streams;
    GHashTable *memories;       /* an Array, to what memory.c knows of it */
    GHashTable *shared_opt_ins; /* a kernel, to the dynamic bytes that it may have, plus 1 */
    bool may_overlap; /* a kernel may run beside another, or beside the host's use of its memory */

    CudaError last_error;
    CudaError fault; /* a kernel's, which every call returns once the host has waited */
    bool is_fault_seen;
    guint n_final_findings; /* once there has been a misuse or a fault, how many are kept; else 0 */
};

/* runtime.c */

/* Appends to the plan, with a copy of the step's bytes. */
void runtime_record(Runtime *runtime, RuntimeStep step);

/* After a finding has stopped the run, lets the host go on to see `error`, and returns that. */
CudaError runtime_fail(Runtime *runtime, CudaError error);

/* The same, having first added to the latest finding that the call returns `error`. */
CudaError runtime_refuse(Runtime *runtime, CudaError error);

/* Reports an error on the call's line, and refuses the call. */
CudaError runtime_misuse(Runtime *runtime, CudaError error, Verdict kind, const char *advice,
                         const char *format, ...) G_GNUC_PRINTF(5, 6);

/* The same for a failure that cannot change what is computed, which is only a warning. */
CudaError runtime_warn(Runtime *runtime, CudaError error, const char *advice, const char *message);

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

/* The host waits for a stream's work so far; with NULL, for the whole device. */
void stream_wait(Runtime *runtime, Stream *stream);

/* Checks the host's own access against the work that it has not waited for. */
void streams_check_host(Runtime *runtime, const SimtHostAccess *access);
