/* Runs one piece of work in a process of its own, so that a crash, a hang or a sandbox there does
 * not reach the caller. The worker is this executable, started again with a hidden command such as
 * `compile-worker`. It gets one request and gives one reply, both GVariants, over a socket that is
 * its standard input. What it prints is discarded, and it dies with the thread that started it. */
#pragma once

#include <glib.h>

typedef struct {
    const char *command;
    GVariant *request;      /* a floating reference, which the call consumes */
    const char *reply_type; /* a GVariant type string */
    double seconds;         /* how long the worker may be silent */
    double step_seconds;    /* the same, during a step that it has announced */
    const gint *cancel[2];  /* flags that other threads set to end the work; each may be NULL */
} WorkerCall;

typedef enum {
    WORKER_ANSWERED, /* with a reply or an error */
    WORKER_CANCELLED,
    WORKER_TIMED_OUT,
    WORKER_DIED, /* or did not start, or sent something that is no answer */
} WorkerEnd;

typedef struct {
    WorkerEnd end;
    GVariant *reply;       /* of the type asked for; NULL exactly when `error` is set */
    GError *error;         /* the worker's own if it answered, else an INTERNAL_ERROR saying why */
    char *step;            /* the announced step that it was in, or NULL */
    int exit_code, signal; /* how it died; 0 otherwise */
    double cpu_seconds;
} WorkerResult;

/* Starts a worker, waits for it, and leaves no process behind. Any thread may call this. Nothing
 * that the worker sends is trusted. */
WorkerResult worker_call(const WorkerCall *call);
void worker_result_clear(WorkerResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WorkerResult, worker_result_clear)

/* Does a worker's job. Returns a floating reply, or NULL and an error for the caller. */
typedef GVariant *(*WorkerService)(GVariant *request, GError **error);

/* The worker's side: answers one request and ends the process. It returns, with an error, only if
 * worker_call did not start this process. */
void worker_serve(const char *request_type, WorkerService service, GError **error);

/* Tells the caller that a step with a time limit of its own begins or, with NULL, has ended. */
void worker_announce(const char *step);
