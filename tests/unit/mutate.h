/* Seeded damage to a text, for fuzzing a reader of it. */
#pragma once

#include <glib.h>

/* A copy with a few bytes changed, stretches cut or repeated, and `pieces` put in. */
char *mutate_text(GRand *random, const char *text, const char *const *pieces, gsize n_pieces);
