/* One check of one file, on the interpreter and then perhaps on a GPU. */
#pragma once

#include "cli/run/common.h"
#include "grader/lab/check.h"
#include "grader/lab/gpu/gpu.h"

typedef struct {
    const Lab *lab;
    const char *path;
    const char *shape, *device; /* as typed; or NULL */
    const char *const *defines; /* as typed, with their lists of values; or NULL */
    bool on_gpu, per_line, as_json;
} RunJob;

typedef struct {
    Report *report;
    GpuReport *gpu;    /* NULL if the kernel was not launched there */
    GError *gpu_error; /* why not, if the GPU is to blame */
} RunOutcome;

/* `defines` has one value for each name. */
RunOutcome *job_run(const RunJob *job, const char *source, const char *const *defines,
                    GError **error);
void outcome_free(RunOutcome *outcome);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunOutcome, outcome_free)

/* The GPU's verdict where it has more to say than the interpreter's. */
Verdict outcome_verdict(const RunOutcome *outcome);

cJSON *outcome_to_json(const RunOutcome *outcome);
