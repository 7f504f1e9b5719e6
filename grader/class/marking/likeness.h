/* Hashes by which kernels are found to be the same. */
#pragma once

#include <glib.h>

/* All zeros matches nothing. */
typedef struct {
    guint64 text;     /* apart from white space */
    guint64 comments; /* of those alone; 0 if there are none */
    guint64 shape;    /* apart from comments and the names that the author chose too */
} Likeness;

Likeness likeness_of(const char *source);

/* How many runs of a few tokens `source` has that `base` lacks. */
guint likeness_novelty(const char *source, const char *base);
