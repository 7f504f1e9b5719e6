/* The values behind a drawn question. Private to grader/course. */
#pragma once

#include "grader/course/exercise.h"

/* Where a drawn part's options and targets came from: places in its PartSpec. */
typedef struct {
    guint8 options[MAX_OPTIONS], targets[MAX_OPTIONS];
} Picks;

struct Drawing {
    Question question;
    const Exercise *exercise;
    ExprArena memory;
    ExprValue *values;       /* by slot */
    guint8 ready[MAX_SLOTS]; /* whether a derived value has been worked out */
    Picks *picks;            /* by part */

    Seed params_hash;
    guint attempts;    /* that the requirements cost */
    GError *fault;     /* the first expression that had no value */
    GHashTable *cache; /* rendered text and JSON, by what they were made from */
    GPtrArray *trees;
};

/* Evaluates a term, and the derived values that it needs, in the Drawing `data`. A failure is kept
 * in `fault`. */
gboolean drawing_evaluate(const Term *term, gpointer data, ExprValue *value);

/* The same for a number; NaN on failure. */
double drawing_number(Drawing *drawing, const Term *term);

/* Whether a condition holds. A NULL one gives `absent`. */
gboolean drawing_holds(Drawing *drawing, const Term *condition, gboolean absent);

void drawing_fail(Drawing *drawing, const char *where, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* One of a part's terms, with `inputs` and `point` as part_answer takes them. */
double part_evaluate(const Part *part, const Term *term, const double *inputs, const double *point);

/* Chooses and orders the part's options and targets. Gives a hash of that arrangement. */
Seed options_draw(Part *part, Seed seed);
