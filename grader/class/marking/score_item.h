/* Marks one exercise or lab for one student, and words the feedback on it. */
#pragma once

#include "grader/class/download/answer_set.h"
#include "grader/class/marking/batch.h"
#include "grader/class/output/outdir.h"
#include "grader/class/similar/known.h"

typedef struct {
    double points;
    gboolean attempted;
    gboolean held;        /* for review, so `points` does not count yet */
    gboolean may_rise;    /* it is held only for what was not marked: a file, or a written part */
    gboolean awaits_hand; /* a written part has an answer, and no mark yet */
    gboolean failed;      /* we could not compute a mark, so there is none to accept */
    gboolean is_interrupted; /* and the cause may pass: a worker died, or ran out of time */
    gboolean has_blank;      /* a part has no answer */
    gboolean has_own_kernel, has_full_kernel; /* one that is no starter; one with all its points */
    GString *text;                            /* what was wrong and why; not yet printable */
} ItemScore;

typedef struct {
    const Node *file;
    char *name; /* to keep it under, in the folder of marks; the record's `files` owns it */
} HandedDocument;

typedef struct {
    const Submission *submission;
    const AnswerSet *given;
    Variant variant;
    const Plan *plan;
    const Batch *batch;
    const KnownKernels *known;
    Spool *spool;
    gboolean reveals; /* the feedback gives the right answer and its working */

    Record *record;    /* gains reviews, cases, notes, mistakes and kernels */
    GArray *documents; /* gains a HandedDocument for each file that a written part takes */
    GString *outcomes; /* gains a letter for each part */
} Marker;

/* `item` is from the calling thread's own Course. `kernel` is NULL if there is no kernel. The
 * caller frees the text. */
ItemScore score_item(const Marker *marker, const Item *item, const KernelFile *kernel);
