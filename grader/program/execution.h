/* Builds a whole program and runs it, with its kernels on the simulated device.
 *
 * This is the one place where a learner's code runs on the host, with all of the user's own rights.
 * Only `exec` and the tutor's playground come here, and nothing that gives a mark does. */
#pragma once

#include "grader/program/outcome.h"

#include <signal.h>

typedef struct {
    char *const *build;     /* files and nvcc's options, or a program that `warptutor nvcc` built */
    char *const *arguments; /* the program's own */
    const char *device;     /* as device_load takes it */
    bool keeps_output;      /* its standard output goes into the outcome, and is not shown */
    bool is_unattended;     /* so does its error output, and it gets no input */
    const char *snapshots;  /* a folder for a snapshot of each launch; or NULL */
    const gint *cancel; /* once set, no program is started, and an unattended one is interrupted */
    volatile sig_atomic_t *running;    /* gets its process id while it runs; may be NULL */
    void (*on_built)(const char *log); /* told what the compiler printed; may be NULL */
} Execution;

/* The card that $WARPTUTOR_DEVICE names, or else the usual one. */
const char *execution_usual_device(void);

/* The outcome, with `exit_status`, `signal` and `output` added. The caller owns
 * it. Whatever is wrong with the code is in there. NULL means bad arguments, or our own failure. */
cJSON *execution_run(const Execution *execution, GError **error);
