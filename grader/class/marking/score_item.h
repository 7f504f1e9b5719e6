/* Marks one exercise or lab for one student, and words the feedback on it. */
#pragma once

#include "grader/class/download/answer_set.h"
#include "grader/class/marking/batch.h"
#include "grader/class/output/results.h"

typedef struct {
    double points;
    gboolean attempted;
    gboolean held;           /* for review, so `points` does not count yet */
    gboolean may_rise;       /* it is held only for a file that was not marked */
    gboolean failed;         /* we could not compute a mark, so there is none to accept */
    gboolean is_interrupted; /* and the cause may pass: a worker died, or ran out of time */
    gboolean has_blank;      /* a part has no answer */
    gboolean has_own_kernel, has_full_kernel; /* one that is no starter; one with all its points */
    GString *text;                            /* what was wrong and why; not yet printable */
} ItemScore;

typedef struct {
    const Submission *submission;
    const AnswerSet *given;
    Variant variant;
    const Batch *batch;
    Spool *spool;
    gboolean reveals; /* the feedback gives the right answer and its working */

    Record *record;    /* gains reviews, notes, mistakes and kernels */
    GString *outcomes; /* gains a letter for each part */
} Marker;

/* `item` is from the calling thread's own Course. `kernel` is NULL if there is no kernel. The
 * caller frees the text. */
ItemScore score_item(const Marker *marker, const Item *item, const KernelFile *kernel);
