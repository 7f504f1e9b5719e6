/* Reads what was typed for a part, and compares it with a wanted value. A formula is compared by
 * evaluating it at a fixed set of points. */
#pragma once

#include "answers/part.h"
#include "expr/typed.h"

/* The options that a learner selected for a choice, an ordering or a matching: reading them from
 * letters, key words or the options' own text, and giving them credit. */
enum { MAX_SELECTED = 32 };

typedef struct {
    guint options[MAX_SELECTED]; /* places in Part.options; for a matching, one for each target */
    guint count;
} Selection;

/* Fails, saying how to answer, unless the options are as many as the part's kind needs. */
gboolean selection_read(const Part *part, const char *typed, Selection *selection, GError **error);

/* "b (memory)", "b, a, c" or "1 b, 2 a". The caller owns the result. */
char *selection_text(const Part *part, const Selection *selection);

/* 1 for a right answer; less, down to 0, for a wrong one. */
double selection_credit(const Part *part, const Selection *selection);

/* Why the selection is right or wrong. `mistake` gets the key of a wrong option that explains it,
 * or NULL. The caller owns the result. */
char *selection_feedback(const Part *part, const Selection *selection, const char **mistake);

/* It points into itself, so it must not be copied. */
typedef struct {
    const Part *part;
    TypedNumber number;
    Formula *formula;
    const char *symbols[MAX_SYMBOLS];
    Selection selection;
} TypedAnswer;

/* Start a TypedAnswer as { 0 }. The error says why the answer is invalid. Reading never looks at
 * the right answer, so it cannot give an assessed one away. */
gboolean typed_answer_init(TypedAnswer *reading, const Part *part, const char *typed,
                           GError **error);
void typed_answer_clear(TypedAnswer *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TypedAnswer, typed_answer_clear)

/* The `read_as` text. The caller owns the result. */
char *typed_answer_text(const TypedAnswer *reading);

/* Whether it is like 2.048 where a whole number is wanted. */
gboolean reading_is_dotted_fraction(const TypedAnswer *reading);

/* Sets the error for a number whose dot may group thousands, and returns FALSE. */
gboolean reading_refuse_dot(const TypedAnswer *reading, GError **error);

/* The same for a count such as 7/2, which may be meant as integer division. */
gboolean reading_refuse_division(const TypedAnswer *reading, GError **error);

/* Fails with whichever of those two errors could apply. */
gboolean reading_is_plain(const TypedAnswer *reading, GError **error);

/* Inclusive, and false for NaN. */
gboolean compare_within(double got, double want, double tolerance);

/* The place of the first of the number's readings that is within tolerance of `want`, or -1. */
int compare_number(const TypedNumber *number, double want, double tolerance);

/* The wanted value at a point; NaN leaves the point out. */
typedef double (*Wanted)(const double *point, gconstpointer data);

/* The constant by which the formula exceeds the wanted one, or NaN when there is none. */
double compare_formula_ratio(const TypedAnswer *reading, Wanted wanted, gconstpointer data);

/* The tolerance allows a rounded coefficient, as in 0.333*T, but never an extra term. */
gboolean compare_formula(const TypedAnswer *reading, Wanted wanted, gconstpointer data);

/* The true answer of the Part that `data` is. */
double compare_true_answer(const double *point, gconstpointer data);

/* Whether a number or a formula is the true answer. */
gboolean compare_is_right(const TypedAnswer *reading);
