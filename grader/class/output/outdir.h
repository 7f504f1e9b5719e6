/* The folder that `grade` and `merge` write. One run at a time holds it. */
#pragma once

#include "base/files.h"
#include "grader/class/output/results.h"

typedef struct {
    char *path;
    char *cache;     /* the folder for checked kernels */
    Results *before; /* of the last run that finished here, or NULL */
    gint64 ended;    /* when that run did, in nanoseconds */
    gint edited;     /* feedback files that were set aside */
    FolderLock *lock;
} OutDir;

/* Creates the folder. Refuses one where a run would replace files that no run wrote. */
OutDir *outdir_open(const char *path, GError **error);
void outdir_free(OutDir *out);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OutDir, outdir_free)

/* For any thread. A file that has been changed since the last run is set aside first. */
gboolean outdir_write_feedback(OutDir *out, const char *name, const char *text, GError **error);

/* What a finished run has to tell. */
typedef struct {
    Results *results;
    char *folder;
    gboolean has_upload, is_regrade;
    guint changes, kernels, checked;
    GPtrArray *remarks; /* of strings */
} Finished;

/* Writes the sheets and the report, and last the results themselves, so that a run that is killed
 * does not count. Takes `results`, also on failure. */
Finished *outdir_finish(const OutDir *out, Results *results, GError **error);
void finished_free(Finished *finished);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Finished, finished_free)

/* The results of the last run that finished in `path`. */
Results *outdir_load(const char *path, GError **error);

/* The path of a feedback file; NULL if `name` is not a plain file name. */
char *outdir_feedback_path(const char *path, const char *name);
