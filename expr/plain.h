/* Turns what people type and paste into plain ASCII, and reads its words and numerals. */
#pragma once

#include <glib.h>

enum { PLAIN_MAX_LENGTH = 300, PLAIN_BYTES = 2 * PLAIN_MAX_LENGTH };

/* Folds Unicode (× − ² ½ µ, full-width forms, odd spaces) and a little LaTeX into `buffer`, and
 * drops the quotes around an answer and the full stop after it. Returns a pointer into `buffer`.
 * Blank text, text over PLAIN_MAX_LENGTH characters and any other character are errors. */
char *plain_text(const char *text, char buffer[PLAIN_BYTES], GError **error);

/* How many letters `text` starts with. */
gsize plain_word_length(const char *text);

/* Whether the `length` bytes at `text` are `word`, ignoring case. `word` is in lower case. */
gboolean plain_is_word(const char *text, gsize length, const char *word);

/* Whether they are among `words`, which are in lower case and separated by spaces. */
gboolean plain_is_among(const char *text, gsize length, const char *words);

static inline const char *plain_skip_spaces(const char *text)
{
    while (*text == ' ')
        text++;
    return text;
}

/* One number, in any of the ways that people group digits and mark decimals. */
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
