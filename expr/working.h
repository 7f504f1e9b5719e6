/* Separates an answer from the working and the remarks around it. "ridge = 60/3 ≈ 20 (rounded)"
 * has three sides and a remark. */
#pragma once

#include "expr/plain.h"
#include "expr/unit.h"

enum { MAX_SIDES = 8 };

typedef struct {
    const char *sides[MAX_SIDES]; /* plain text, not blank, without "about" and the like */
    guint count;                  /* at least 1 */
    char buffer[1 + PLAIN_BYTES];
} Sides;

/* Leaves out remarks. `wanted` is the unit of a number; it is NULL for a formula, where every
 * bracket counts. */
gboolean sides_split(const char *text, const MeasureUnit *wanted, Sides *sides, GError **error);

/* Where a reason starts ("b, because ..."), or the end of `text`. */
const char *remark_reason(const char *text);
