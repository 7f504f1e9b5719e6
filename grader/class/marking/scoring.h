/* The marking of one item for one student, shared by the files that mark its answers, its written
 * parts and its kernel. Private to this folder. */
#pragma once

#include "answers/part.h"
#include "grader/class/marking/score_item.h"

typedef struct {
    const Marker *marker;
    const Item *item;
    const Override *override; /* of the whole item, or NULL */
    gboolean has_changed;     /* and that has been said */
    ItemScore score;
} Scoring;

/* score_item.c. A `part` is a part's id, KERNEL_PART, or NULL for the whole item. */

const Override *scoring_override(const Scoring *scoring, const char *part);

/* Holds the item for review, and returns the record's case about that part. */
cJSON *scoring_open_case(Scoring *scoring, const char *part, const char *kind, const char *reason);

/* The same unless an override has decided it, and then NULL. */
cJSON *scoring_hold(Scoring *scoring, const char *part, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Tells the case about a part, if there is one, its computed points. NaN says that there are none.
 */
void scoring_price_case(const Scoring *scoring, const char *part, double points, double maximum);

/* Records that we could not mark the item. An override must then give points: `accept` would turn
 * our failure into a zero. */
void scoring_fail(Scoring *scoring);

/* These add to the feedback: a document, and the instructor's decision and comments. */
void scoring_add_document(Scoring *scoring, const Document *document);
void scoring_add_remarks(Scoring *scoring, const char *indent, const char *part);

/* score_written.c. `typed` is NULL if there is no answer. */
void scoring_written(Scoring *scoring, const Part *part, const char *typed);

/* score_kernel.c. `kernel` is NULL if there is none. */
void scoring_kernel(Scoring *scoring, const KernelFile *kernel);
