/* Measures one number on a real kernel, from a description in JSON, so that an exercise can show
 * it beside the learner's answer. docs/writing-labs.md lists the keys. Any thread may call these;
 * `cancel` may be NULL. */
#pragma once

#include "base/json.h"
#include "grader/lab/trace/trace.h"

typedef struct {
    double value;
    /* Of a probe that compares launches, and has no value: their predicted times, in Markdown. */
    char *times;
    char *source;  /* the code that ran */
    uint32_t line; /* that was measured, or 0 */
    Trace *trace;  /* for the warp and memory views; NULL unless probe_is_traced */
} Probe;

/* A bad description or a kernel with a fault is an error. Files are under `course_dir`. */
Probe *probe_run(const cJSON *description, const char *course_dir, const gint *cancel,
                 GError **error);
void probe_free(Probe *probe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Probe, probe_free)

/* Checks the keys, the line and the measure's names, without compiling. */
gboolean probe_validate(const cJSON *description, const char *course_dir, GError **error);

/* Whether its result comes from the timing model. */
bool probe_is_predicted(const cJSON *description);

/* Whether it runs one launch in full, which the warp and memory views can show. */
bool probe_is_traced(const cJSON *description);
