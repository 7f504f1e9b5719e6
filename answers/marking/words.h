/* Text as a list of words, folded so that two ways of typing a phrase compare equal. */
#pragma once

#include <glib.h>

/* Lower-case singular words, operators, and "," for whatever separates the items of a list.
 * `text` is valid UTF-8. The caller owns the result. */
GStrv words_split(const char *text);

/* Part of such a list. */
typedef struct {
    char *const *at;
    guint count;
} Words;

Words words_of(GStrv list);

/* These two ignore separators. */
gboolean words_equal(Words a, Words b);
gboolean words_hold_all(Words words, Words wanted);

gboolean words_hold(Words words, const char *word);

/* Whether the word says nothing about which option is meant: "the", "bound", "limited". */
gboolean word_is_neutral(const char *word);
