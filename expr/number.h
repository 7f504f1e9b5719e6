/* Numbers as people read them. The caller owns each result. */
#pragma once

#include <glib.h>

/* Whole numbers in full, grouped (137,438,953,472); others to `digits` significant figures,
 * without trailing zeros (2,730.67; 0.25; 1.5e-07). */
char *number_format(double value, int digits);

/* With a decimal prefix, to four figures: "549.8 GB" for (549755813888, "B"). */
char *number_format_si(double value, const char *unit);
