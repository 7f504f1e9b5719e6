/* Grades a class: from the download to the folder of marks. */
#pragma once

#include "course/course.h"
#include "grader/class/outdir.h"
#include "grader/class/parallel.h"

/* Any string but `out` may be NULL. */
typedef struct {
    const char *const *paths; /* NULL-terminated */
    const char *out, *assignment, *roster, *column, *overrides;
    const char *due;        /* ISO 8601, in place of the assignment's */
    double late_penalty;    /* percent */
    const char *gradescope; /* its submission_metadata.json: one upload, and results.json too */
    guint jobs;             /* at least 1 */
    guint shard, shards;    /* 0 of 1 for the whole class */
    ProgressReport progress;
} GradeOptions;

/* Whatever is wrong with a submission ends up in the results. NULL means that the run could not be
 * made at all; the marks of an earlier run are then as they were. */
Finished *grade_class(Course *course, const GradeOptions *options, GError **error);
