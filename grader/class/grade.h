/* Marks a class. Work goes from the instructor's download to a gradebook in four steps, each
 * with a folder of its own:
 *
 *    download/  reads folders, archives and answer sheets, and splits them into uploads
 *    students/  matches the uploads to the roster and the overrides: one submission a student
 *    marking/   marks each submission's answers and kernels, and adds them up
 *    output/    writes the sheet to upload, the feedback files and the report
 *
 * Beside those, similar/ finds kernels that resemble each other, term/ joins the marks of several
 * assignments, and review/ lists what waits for a person and stores their decisions.
 *
 * Whatever cannot be marked with certainty gets the status "review" and no total, until the
 * instructor decides it with a row of overrides.csv. A large class can be marked in shards on
 * several machines, and merged. */
#pragma once

#include "base/parallel.h"
#include "course/course.h"
#include "grader/class/output/outdir.h"

/* Any string but `out` may be NULL. What is not given is taken from the last run in `out`, if that
 * graded the same assignment. */
typedef struct {
    const char *const *paths; /* NULL-terminated */
    const char *out, *assignment, *roster, *column, *groups, *overrides;
    const char *course_dir; /* as --course named it */
    const char *due;        /* ISO 8601, in place of the assignment's */
    const char *term;       /* the folder whose folders hold the other assignments' marks */
    double late_penalty;    /* percent; NaN if it is not given */
    gboolean forgets;       /* takes nothing from the last run */
    const char *gradescope; /* its submission_metadata.json: one upload, and results.json too */
    guint jobs;             /* at least 1 */
    guint shard, shards;    /* 0 of 1 for the whole class */
    ProgressReport progress;
} GradeOptions;

/* Whatever is wrong with a submission ends up in the results. NULL means that the run could not be
 * made at all; the marks of an earlier run are then as they were. */
Finished *grade_class(Course *course, const GradeOptions *options, GError **error);

/* Writes to `out` what a single run would have. Fails, writing no marks, unless `folders`
 * (NULL-terminated) holds every shard of one run exactly once, finished and by the same versions.
 */
Finished *merge_shards(const char *const *folders, const char *out, GError **error);
