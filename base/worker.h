/* Runs one piece of work in a process of its own, so that a crash, a hang or a sandbox there does
 * not reach the caller. The worker is this executable, started again with a hidden command such as
 * `compile-worker`. It gets one request and gives one reply, both GVariants, over a socket that is
 * its standard input. What it prints is discarded, and it dies with the thread that started it. */
#pragma once

#include <glib.h>

/* A worker that stays for further calls, which spares each the start of a process. Calls take turns
 * in it. It serves only those with the same `group` as its first, and only until one of them gets
 * no reply or it has been busy for a second. Other calls get a process of their own, as usual. */
typedef struct SharedWorker SharedWorker;

/* The calling thread must outlive the result. */
SharedWorker *shared_worker_new(const char *command);
void shared_worker_free(SharedWorker *shared);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SharedWorker, shared_worker_free)

typedef struct {
    const char *command;
    GVariant *request;      /* a floating reference, which the call consumes */
    const char *reply_type; /* a GVariant type string */
    double seconds;         /* how long the worker may be silent */
    double step_seconds;    /* the same, during a step that it has announced */
    const gint *cancel[2];  /* flags that other threads set to end the work; each may be NULL */
    SharedWorker *shared;   /* or NULL */
    const char *group;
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
    double cpu_seconds;    /* in a shared worker, the seconds that the call took */
} WorkerResult;

/* Starts a worker, waits for it, and leaves no process behind. Any thread may call this. Nothing
 * that the worker sends is trusted. */
WorkerResult worker_call(const WorkerCall *call);
void worker_result_clear(WorkerResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WorkerResult, worker_result_clear)

/* Does a worker's job. Returns a floating reply, or NULL and an error for the caller. */
typedef GVariant *(*WorkerService)(GVariant *request, GError **error);

/* The worker's side: answers its caller's requests and ends the process. It returns, with an error,
 * only if worker_call did not start this process. */
void worker_serve(const char *request_type, WorkerService service, GError **error);

/* Tells the caller that a step with a time limit of its own begins or, with NULL, has ended. */
void worker_announce(const char *step);
