/* Checks the class's kernels, each in a process of its own, and caches the reports on disk by
 * content, lab, program and compiler. */
#pragma once

#include "base/parallel.h"
#include "grader/class/marking/kernel_file.h"
#include "grader/lab/report/report.h"

typedef struct Batch Batch;

/* `program` identifies this build. The arguments must outlive the result. */
Batch *batch_new(const Plan *plan, Spool *spool, const char *cache_folder, const char *program);
void batch_free(Batch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Batch, batch_free)

/* Asks for a kernel to be checked. The KernelFile must outlive the batch's last use. */
void batch_add(Batch *batch, const char *lab_id, const KernelFile *kernel);

typedef struct {
    guint kernels;        /* distinct */
    guint checked;        /* in this run; the others were cached */
    const char *compiler; /* NULL if there are no kernels; lives with the batch */
} BatchTally;

/* Checks what is not cached. Fails when there is no compiler, when it has no sandbox, or
 * when the cache cannot be written; a failure on one kernel is kept for batch_report. */
gboolean batch_run(Batch *batch, guint jobs, ProgressReport progress, BatchTally *tally,
                   GError **error);

/* The report on a kernel, out of 1 point; or NULL and our failure. For any thread. */
Report *batch_report(const Batch *batch, const KernelFile *kernel, GError **error);

/* The worker's side, a WorkerService: checks one kernel and gives the report's JSON text. */
#define BATCH_REQUEST_TYPE "(ayayayay)"
GVariant *batch_serve(GVariant *request, GError **error);
