/* Random text for fuzzing parsers. */
#pragma once

#include <glib.h>

/* Up to `most` of `pieces` (NULL-terminated), with now and then a random byte. The caller owns
 * the result. */
char *soup_new(GRand *random, const char *const *pieces, guint most);

/* `before` `count` times, `middle`, and `after` `count` times. The caller owns the result. */
char *soup_nest(const char *before, const char *middle, const char *after, guint count);
