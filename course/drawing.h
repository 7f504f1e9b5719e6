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
    OptionOrder *shown;      /* by part */

    Seed params_hash;
    guint attempts;    /* sets of parameters drawn, until one met the requirements */
    GError *fault;     /* the first expression that had no value */
    GHashTable *cache; /* rendered text and JSON, by what they were made from */
};

/* Evaluates an expression, and the derived values that it needs, in the Drawing `data`. A failure
 * is kept in `fault`. */
gboolean drawing_evaluate(const CourseExpr *expr, gpointer data, ExprValue *value);
