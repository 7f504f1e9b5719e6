/* One run of NVRTC in a process of its own: what is asked, what comes back, and both ends. */
#pragma once

#include <glib.h>

enum {
    WORKER_MEMORY_MIB = 300,       /* beyond the loaded compiler */
    WORKER_LARGE_MEMORY_MIB = 500, /* for a file that includes libcu++ */
    WORKER_SECONDS = 5,            /* of CPU time */
};

typedef struct {
    const char *text;
    const char *const *options, *const *includes;
    const char *instantiate; /* or "" */
    gboolean wants_cubin, require_fence;
    guint seconds;
} WorkerRequest;

typedef enum {
    WORKER_COMPILED,
    WORKER_REJECTED,
    WORKER_BAD_OPTION,
    WORKER_OUT_OF_MEMORY,
    WORKER_FAILED, /* our own failure, which `log` explains */
    WORKER_OUT_OF_TIME,
    WORKER_CRASHED,
    WORKER_CANCELLED,
} WorkerStatus;

/* No pointer is NULL; what a worker did not say is empty. */
typedef struct {
    WorkerStatus status;
    char *log, *ptx, *instantiated, *fence_problem;
    GBytes *cubin;
    guint min_arch, max_arch;
    double cpu_seconds;
} WorkerReply;

#define WORKER_REQUEST_TYPE "(ayaayaayaybbu)"
#define WORKER_REQUEST_FORMAT "(^ay^aay^aay^aybbu)"
#define WORKER_REPLY_TYPE "(uayayayayayuu)"
#define WORKER_REPLY_FORMAT "(u^ay^ay^ay^ay@ayuu)"

/* A worker that cannot allocate exits with this status. */
enum { WORKER_EXIT_OUT_OF_MEMORY = 12 };

/* Starts a worker and waits for it, or until either flag is set. `cancel` may be NULL. */
void worker_run(const WorkerRequest *request, const gint *cancel, const gint *abandon,
                WorkerReply *reply);
void worker_reply_clear(WorkerReply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WorkerReply, worker_reply_clear)

/* The worker's side: reads one request from the socket `channel`, and answers on it. The process
 * is left fenced, and can only _exit. FALSE if there was no request or nobody to answer. */
gboolean worker_serve(int channel);

/* Sends a whole message, which it consumes, and closes that direction of the socket. */
gboolean worker_send(int channel, GVariant *message);
