/* From a learner's file to a verdict. Any thread may call these, several at once. */
#pragma once

#include "grader/lab/report/report.h"
#include "grader/lab/spec/lab.h"

#define CHECK_MAX_SOURCE (1u << 20) /* bytes */

/* The text of a file of at most CHECK_MAX_SOURCE. The caller frees the result. */
char *check_read_source(const char *path, GError **error);

/* All zeros is a learner's own run. */
typedef struct {
    const Shape *shape;         /* run only this shape, and measure on it; or NULL */
    const char *device;         /* for launch limits, registers and occupancy; NULL for the lab's */
    const char *const *defines; /* "TILE=16", NULL-terminated; or NULL */
    uint64_t seed;              /* not 0: other inputs and extra shapes, always the same ones */
    bool grading;               /* other people's code: sandboxed, and only what a mark needs */
    uint32_t threads;           /* of the interpreter; 0 for one per core */
    double seconds;             /* the last resort behind the budgets; 0 for under ten */
    const gint *cancel;         /* set it from another thread to stop; or NULL */
    /* Called on the checking thread before each step ("compiling", "67x45x83"); may be NULL. */
    void (*progress)(const char *step, uint32_t done, uint32_t total, void *data);
    void *progress_data;
} CheckOptions;

#define CHECK_ERROR (check_error_quark())
GQuark check_error_quark(void);
typedef enum { CHECK_ERROR_CANCELLED } CheckError;

/* Compiles, runs and marks `source`. Whatever is wrong with the code is in the report. NULL means
 * that we could not do the work (no compiler, no sandbox, an unknown device), or were cancelled. */
Report *check_source(const Lab *lab, const char *source, const CheckOptions *options,
                     GError **error);

/* Needs no compiler. */
Origin check_origin(const Lab *lab, const char *source);

/* Whether it differs from the starter at most by names that the starter does not have. */
bool check_is_renamed_starter(const Lab *lab, const char *source);

/* For an author: the solution must pass, on a learner's run and on a grader's, and the starter
 * must get its verdict. Appends to `problems` a string to g_free for each failure, starting with
 * the field ("lab.solution: ..."). FALSE only if we could not do the work. */
gboolean check_lab(const Lab *lab, GPtrArray *problems, GError **error);
