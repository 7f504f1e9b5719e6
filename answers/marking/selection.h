/* The options that a learner selected for a choice, an ordering or a matching: reading them from
 * letters, key words or the options' own text, and giving them credit. */
#pragma once

#include "answers/part.h"

enum { MAX_SELECTED = 32 };

typedef struct {
    guint options[MAX_SELECTED]; /* places in Part.options; for a matching, one for each target */
    guint count;
} Selection;

/* Fails, saying how to answer, unless the options are as many as the part's kind needs. */
gboolean selection_read(const Part *part, const char *typed, Selection *selection, GError **error);

/* "b (memory)", "b, a, c" or "1 b, 2 a". The caller owns the result. */
char *selection_text(const Part *part, const Selection *selection);

/* 1 for a right answer; less, down to 0, for a wrong one. */
double selection_credit(const Part *part, const Selection *selection);

/* Why the selection is right or wrong. `mistake` gets the key of a wrong option that explains it,
 * or NULL. The caller owns the result. */
char *selection_feedback(const Part *part, const Selection *selection, const char **mistake);
