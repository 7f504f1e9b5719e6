/* Marks one exercise or lab for one entrant, and words the feedback on it. */
#pragma once

#include "grader/class/batch.h"
#include "grader/class/record.h"
#include "grader/class/script.h"

typedef struct {
    double points;
    gboolean attempted;
    gboolean held;   /* for review: `points` is no mark */
    gboolean failed; /* we could not compute a mark, so there is none to accept */
    GString *text;   /* what was wrong and why; not yet printable */
} ItemScore;

typedef struct {
    const Entrant *entrant;
    const Script *script;
    Variant variant;
    const Batch *batch;
    Spool *spool;
    gboolean reveals; /* the feedback gives the right answer and its working */

    Record *record;    /* gains reviews, notes, mistakes and kernels */
    GString *outcomes; /* gains a letter for each part */
} Marker;

/* `item` is from the calling thread's own Course. `pick` is NULL if there is no kernel. The caller
 * frees the text. */
ItemScore score_item(const Marker *marker, const Item *item, const Pick *pick);
