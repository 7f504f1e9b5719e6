/* Whether a number or a formula that was read equals a wanted one, within the part's tolerance. */
#pragma once

#include "answers/marking/reading.h"

/* Inclusive, and false for NaN. */
gboolean compare_within(double got, double want, double tolerance);

/* The place of the first of the number's readings that is within tolerance of `want`, or -1. */
int compare_number(const TypedNumber *number, double want, double tolerance);

/* The wanted value at a point; NaN leaves the point out. */
typedef double (*Wanted)(const double *point, gconstpointer data);

/* The constant by which the formula exceeds the wanted one, or NaN when there is none. */
double compare_formula_ratio(const Reading *reading, Wanted wanted, gconstpointer data);

/* The tolerance allows a rounded coefficient, as in 0.333*T, but never an extra term. */
gboolean compare_formula(const Reading *reading, Wanted wanted, gconstpointer data);

/* The true answer of the Part that `data` is. */
double compare_true_answer(const double *point, gconstpointer data);

/* Whether a number or a formula is the true answer. */
gboolean compare_is_right(const Reading *reading);
