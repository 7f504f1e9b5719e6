/* The folder that `grade` and `merge` write. One run at a time holds it. */
#pragma once

#include "base/files.h"
#include "grader/class/similar/pairs.h"

/* Inside it, the students' documents that are marked by hand. */
#define DOCUMENTS_FOLDER "by-hand"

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

/* Keeps a document under `name`, one of a record's `files`. For any thread. */
gboolean outdir_write_document(OutDir *out, const char *name, const char *data, gsize length,
                               GError **error);

/* What a finished run has to tell. */
typedef struct {
    Results *results;
    Similarity *similarity; /* NULL for a shard */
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
gboolean outdir_has_results(const char *path);

/* The path of a feedback file; NULL if `name` is not a plain file name. */
char *outdir_feedback_path(const char *path, const char *name);

/* The same for one of a record's `files`; NULL if it would lie outside the documents' folder. */
char *outdir_document_path(const char *path, const char *name);
