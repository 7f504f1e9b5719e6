/* What was typed for a part, read but not yet judged. Nothing here looks at the right answer. */
#pragma once

#include "answers/marking/picks.h"
#include "expr/typed.h"

/* It points into itself, so it must not be copied. */
typedef struct {
    const Part *part;
    TypedNumber number;
    Formula *formula;
    const char *symbols[MAX_SYMBOLS];
    Picks picks;
} Reading;

/* Start a Reading as { 0 }. The error says why the answer is invalid. */
gboolean reading_init(Reading *reading, const Part *part, const char *typed, GError **error);
void reading_clear(Reading *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

/* The `read_as` text. The caller owns the result. */
char *reading_text(const Reading *reading);

/* Whether it is like 2.048 where a whole number is wanted. */
gboolean reading_is_dotted_fraction(const Reading *reading);

/* Sets the error for a number whose dot may group thousands, and returns FALSE. */
gboolean reading_refuse_dot(const Reading *reading, GError **error);

/* Says that a count such as 7/2 may be meant as C divides. Always fails. */
gboolean reading_refuse_division(const Reading *reading, GError **error);

/* Fails in either of those ways, if it applies, without a look at the right answer. */
gboolean reading_is_plain(const Reading *reading, GError **error);
