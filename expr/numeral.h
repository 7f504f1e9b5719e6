/* One number, in any of the ways that people group digits and mark decimals. */
#pragma once

#include <glib.h>

typedef struct {
    gsize length;
    double value;
    double if_decimal; /* differs from `value` only for one like 2,731, whose comma may do either */
    gboolean dotted;   /* it is like 2.048, whose dot would group digits in much of the world */
} Numeral;

/* Whether plain text starts with a number. */
gboolean numeral_starts(const char *text);

/* Reads that number. When `commas` is false, a comma ends it. */
gboolean numeral_scan(const char *text, gboolean commas, Numeral *numeral, GError **error);
