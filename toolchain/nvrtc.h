/* One run of NVRTC, NVIDIA's run-time compiler, in a sandboxed worker process. The library is
 * loaded only there, so building warptutor needs none of NVIDIA's files. */
#pragma once

#include "base/worker.h"
#include <glib.h>

enum {
    NVRTC_MEMORY_MIB = 300,       /* beyond the loaded compiler */
    NVRTC_SECONDS = 5,            /* of CPU time */
    NVRTC_LARGE_MEMORY_MIB = 800, /* these two are for a file that includes libcu++ or CUB */
    NVRTC_LARGE_SECONDS = 20,
    NVRTC_EXIT_OUT_OF_MEMORY = 12,
};

typedef struct {
    const char *text;
    const char *const *options, *const *includes;
    const char *instantiate; /* or "" */
    gboolean wants_cubin, require_sandbox;
    guint seconds;
    const gint *cancel[2]; /* as in a WorkerCall */
    SharedWorker *shared;  /* or NULL */
} NvrtcRequest;

typedef enum {
    NVRTC_COMPILED,
    NVRTC_REJECTED,
    NVRTC_BAD_OPTION,
    NVRTC_OUT_OF_MEMORY,
    NVRTC_OUT_OF_TIME,
    NVRTC_CRASHED,
    NVRTC_CANCELLED,
} NvrtcStatus;

/* No pointer is NULL; what a worker did not say is empty. */
typedef struct {
    NvrtcStatus status;
    char *log, *ptx, *instantiated, *sandbox_problem;
    GBytes *cubin;
    guint min_arch, max_arch;
    double cpu_seconds;
} NvrtcReply;

/* Fills `reply`, unless the failure is our own, which is an INTERNAL_ERROR. */
gboolean nvrtc_run(const NvrtcRequest *request, NvrtcReply *reply, GError **error);
void nvrtc_reply_clear(NvrtcReply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NvrtcReply, nvrtc_reply_clear)

/* The worker's side, a WorkerService. It leaves the process in the sandbox. */
#define NVRTC_REQUEST_TYPE "(ayaayaayaybbu)"
GVariant *nvrtc_serve(GVariant *message, GError **error);
