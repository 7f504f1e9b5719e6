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

typedef enum {
    TASK_STUDENT,     /* a student's kernel */
    TASK_PROVIDED,    /* the course's own, which is checked likewise but not counted */
    TASK_FINGERPRINT, /* any other, which is only compiled, for its fingerprint */
} TaskKind;

/* Asks for a kernel to be checked. The KernelFile must outlive the batch's last use. */
void batch_add(Batch *batch, const char *lab_id, const KernelFile *kernel, TaskKind kind);

/* Says that the class has kernels for this lab, though perhaps in another shard; and asks. */
void batch_expect(Batch *batch, const char *lab_id);
gboolean batch_expects(const Batch *batch, const char *lab_id);

typedef struct {
    guint kernels;        /* the students' distinct ones */
    guint checked;        /* in this run; the others were cached */
    const char *compiler; /* NULL if there are no kernels; lives with the batch */
} BatchTally;

/* Checks what is not cached. Fails when there is no compiler, when it has no sandbox, or
 * when the cache cannot be written; a failure on one kernel is kept for batch_report. */
gboolean batch_run(Batch *batch, guint jobs, ProgressReport progress, BatchTally *tally,
                   GError **error);

/* What was found; or NULL and our failure. For any thread. The caller owns the result, which has
 * the kernel's `fingerprint` and, unless that was all, the members of its report. Where the lab is
 * timed, a right kernel has `speed` too: `seconds`, and a `doubt` if they are missing or not
 * confident. */
cJSON *batch_result(const Batch *batch, const KernelFile *kernel, GError **error);

/* The worker's side, a WorkerService: checks one kernel and gives the result's JSON text. */
#define BATCH_REQUEST_TYPE "(ayayayayb)"
GVariant *batch_serve(GVariant *request, GError **error);
