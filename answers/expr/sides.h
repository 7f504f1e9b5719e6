/* Splits working such as "ridge = 60/3 ≈ 20" into its sides. */
#pragma once

#include "answers/expr/plain.h"

enum { MAX_SIDES = 8 };

typedef struct {
    const char *sides[MAX_SIDES]; /* plain text, not blank, without "about" and the like */
    guint count;                  /* at least 1 */
    char buffer[1 + PLAIN_BYTES];
} Sides;

gboolean sides_split(const char *text, Sides *sides, GError **error);
