/* Splits working such as "ridge = 60/3 ≈ 20" into its sides. */
#pragma once

#include "expr/plain.h"
#include "expr/unit.h"

enum { MAX_SIDES = 8 };

typedef struct {
    const char *sides[MAX_SIDES]; /* plain text, not blank, without "about" and the like */
    guint count;                  /* at least 1 */
    char buffer[1 + PLAIN_BYTES];
} Sides;

/* Remarks are left out; `wanted` is as for remark_cut. */
gboolean sides_split(const char *text, const Unit *wanted, Sides *sides, GError **error);
