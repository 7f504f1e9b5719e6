/* Reads a learner's answer: a number with its unit, or a formula. The text is made plain ASCII
 * (plain.h), stripped of its working (working.h) and parsed into a tree (terms.h, unit.h). What
 * cannot be read, or can be read in two ways, is an error that says what to type instead.
 * docs/answers.md has the rules. */
#pragma once

#include "expr/unit.h"

enum { TYPED_MAX_READINGS = 4 };

typedef struct {
    const char *unit; /* as the exercise writes it; NULL or "" for a plain number */
    gboolean whole;   /* the answer is a whole number in that unit, so 2,048 is no decimal */
    gboolean exact;   /* it is a count or a size */
} Asked;

typedef struct {
    /* In the unit asked for. The first is the plainest, and any of them may be the right one:
     * KB is 1000 or 1024 bytes, and a bare 0.5 is 50% or 0.5%. */
    double values[TYPED_MAX_READINGS];
    guint count;
    double thousands; /* what a lone 2.048 is where a dot groups digits; otherwise 0 */
    double truncated; /* for a count, what 7/2 is in C, where that differs; otherwise NaN */
    gboolean has_unit;
} TypedNumber;

gboolean typed_number(const char *text, const Asked *asked, TypedNumber *number, GError **error);

/* "549.756 GB". The caller owns the result. */
char *typed_number_text(const TypedNumber *number, const Asked *asked);

typedef struct Formula Formula;

/* A formula in `symbols`, whose letter case is ignored and whose products need no sign. The caller
 * owns the result, which borrows `symbols`. */
Formula *typed_formula(const char *text, const Asked *asked, const char *const *symbols,
                       guint n_symbols, GError **error);
void formula_free(Formula *formula);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Formula, formula_free)

/* In the unit asked for, where symbols[i] is point[i]; NaN when it has no value there. */
double formula_value(const Formula *formula, const double *point);

/* Whether it rounds, and only quotients by a symbol: ceil(N/T), but not floor(T/4). */
gboolean formula_rounds_tiles(const Formula *formula);

/* With every operator written out: "2*N^3". The caller owns the result. */
char *formula_text(const Formula *formula);

/* A calculator: "60 TFLOP/s / 3 TB/s" gives "20 FLOP/B". The caller owns the result. */
char *typed_calculate(const char *text, GError **error);
