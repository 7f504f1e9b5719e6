/* One `warptutor run` of one text, in its stages: the interpreter's verdict, perhaps a real GPU,
 * and the predicted time. cmd_run.c prints each stage as it ends, and run_sweep.c a row for each
 * text. */
#pragma once

#include "cli/cli.h"
#include "grader/lab/gpu/gpu.h"
#include "grader/lab/profile/profile.h"

typedef struct {
    const Lab *lab;
    const char *path;
    const Shape *shape;         /* or NULL */
    const Device *device;       /* or NULL */
    const char *const *defines; /* as typed, with their lists of values; or NULL */
    FigureGroups hidden;        /* from the text that is printed */
    bool on_gpu, predicts, per_line, as_json;
    bool draws; /* a puzzle's picture */
} RunJob;

typedef struct {
    char *text;     /* the source, with the defines that change it applied */
    char **defines; /* the others */
    char *whole;    /* `text`, followed by the files that the lab supplies */
    Report *report;
    GpuReport *gpu;    /* NULL if the kernel was not launched there */
    GError *gpu_error; /* why not, if the GPU is to blame */
    Profile *profile;  /* NULL until job_predict */
} RunOutcome;

/* Judges the source. `defines` has one value for each name. */
RunOutcome *job_check(const RunJob *job, const char *source, const char *const *defines,
                      GError **error);
void outcome_free(RunOutcome *outcome);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunOutcome, outcome_free)

/* Each of these does nothing unless the job asks for it. Whatever goes wrong is in the outcome. */
void job_measure(const RunJob *job, RunOutcome *outcome);
void job_predict(const RunJob *job, RunOutcome *outcome);

/* The GPU's verdict where it has more to say than the interpreter's. */
Verdict outcome_verdict(const RunOutcome *outcome);

/* The caller owns the result. */
cJSON *outcome_to_json(const RunOutcome *outcome, const char *source);

/* An array that owns one NULL-terminated list of "NAME=VALUE" for each combination of the values in
 * -D NAME=a,b,c; at least one. */
GPtrArray *sweep_combinations(const char *const *defines, GError **error);

/* Runs and prints them all. The status is the first that is not EXIT_DONE. */
ExitStatus sweep_run(const RunJob *job, const char *source, const GPtrArray *combinations);
