/* What checking one item found. Every line starts with a file and a field. */
#pragma once

#include "course/course.h"

typedef struct {
    const Item *item;    /* NULL when its file cannot be read */
    guint variants;      /* that were tried in full */
    guint distinct;      /* sets of parameters seen, over many more draws than that */
    guint probes;        /* that were run and compared */
    GPtrArray *problems; /* would give a wrong mark, or break for a student */
    GPtrArray *advice;   /* would make it teach better */
    GHashTable *said;    /* private */
} Review;

Review *review_new(void);
void review_free(Review *review);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Review, review_free)

/* Both keep only the first message for a field, as a fault tends to recur in every variant. `part`
 * may be NULL for a field of the item itself. */
void review_problem(Review *review, const char *part, const char *field, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
void review_advise(Review *review, const char *part, const char *field, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
