/* Hashes by which kernels are found to be the same. */
#pragma once

#include <glib.h>

/* All zeros matches nothing. */
typedef struct {
    guint64 text;     /* apart from white space */
    guint64 comments; /* of those alone; 0 if there are none */
    guint64 shape;    /* apart from comments, semicolons and the author's names too */
} Likeness;

Likeness likeness_of(const char *source);

/* A hash (guint64) for each token. The caller owns the result. */
GArray *likeness_tokens(const char *source);

/* Whether `tokens` is `original` with nothing changed or taken out, and only a little put in. */
gboolean likeness_is_padded(const GArray *tokens, const GArray *original);

/* How many runs of a few tokens `source` has that `base` lacks. */
guint likeness_novelty(const char *source, const char *base);
