/* The values behind a drawn question. Private to course/. */
#pragma once

#include "course/exercise.h"

/* Where a drawn part's options and targets came from: places in its PartSpec. */
typedef struct {
    guint8 options[MAX_OPTIONS], targets[MAX_OPTIONS];
} OptionOrder;

struct Drawing {
    Question question;
    const Exercise *exercise;
    Arena memory;
    ExprValue *values;       /* by slot */
    guint8 ready[MAX_SLOTS]; /* whether a derived value has been worked out */
    OptionOrder *picks;      /* by part */

    Seed params_hash;
    guint attempts;    /* that the requirements cost */
    GError *fault;     /* the first expression that had no value */
    GHashTable *cache; /* rendered text and JSON, by what they were made from */
    GPtrArray *trees;
};

/* Evaluates a term, and the derived values that it needs, in the Drawing `data`. A failure is kept
 * in `fault`. */
gboolean drawing_evaluate(const CourseExpr *term, gpointer data, ExprValue *value);

/* The same for a number; NaN on failure. */
double drawing_number(Drawing *drawing, const CourseExpr *term);

/* Whether a condition holds. A NULL one gives `absent`. */
gboolean drawing_holds(Drawing *drawing, const CourseExpr *condition, gboolean absent);

void drawing_fail(Drawing *drawing, const char *where, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* One of a part's terms, with `inputs` and `point` as part_answer takes them. */
double part_evaluate(const Part *part, const CourseExpr *term, const double *inputs,
                     const double *point);

/* Chooses and orders the part's options and targets. Gives a hash of that arrangement. */
Seed options_draw(Part *part, Seed seed);
