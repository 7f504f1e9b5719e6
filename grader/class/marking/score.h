/* One student's result: their items added up, with lateness and the instructor's decisions. */
#pragma once

#include "grader/class/download/download.h"
#include "grader/class/marking/lateness.h"
#include "grader/class/marking/score_item.h"

typedef struct {
    const Plan *plan;
    const Download *download;
    const Batch *batch;
    const KnownKernels *known;
    LateRules late;
    gboolean reveals; /* feedback gives the right answers */
} MarkingRules;

typedef struct {
    Record *record;
    ItemScore *items; /* by the plan's items; NULL if nothing was marked */
    guint n_items;
    gboolean is_withheld; /* the work may not be theirs, or not whole, so no mark is shown */
    GString *workings;    /* lines on how the total came from the items */
    Lateness lateness;
    GString *comments; /* the instructor's, on the whole */
    GArray *documents; /* HandedDocument */
} Score;

/* `course` is the calling thread's own copy. `kernels` is from kernel_files_choose. */
Score *score_submission(const MarkingRules *rules, Course *course, const Submission *submission,
                        const GArray *kernels, GError **error);
void score_free(Score *score);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Score, score_free)

/* The feedback on one of the plan's items, with its kernel's listing. The caller owns the result.
 */
char *score_item_text(const Score *score, const Plan *plan, guint index);

/* The student's feedback file, printable. The caller owns the result. */
char *score_feedback(const Score *score, const Plan *plan);

/* The student's record before any marking: who they are, and a hash of what they handed in. */
Record *score_begin_record(const MarkingRules *rules, const Submission *submission);
