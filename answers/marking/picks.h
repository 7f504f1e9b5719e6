/* Reads which options an answer names: by letter, by key word or by text. */
#pragma once

#include "course/question.h"

enum { MAX_PICKS = 32 };

typedef struct {
    guint options[MAX_PICKS]; /* places in Part.options; for a matching, one for each target */
    guint count;
} Picks;

/* Fails, saying how to answer, unless the options are as many as the part's kind needs. */
gboolean picks_read(const Part *part, const char *typed, Picks *picks, GError **error);

/* "b (memory)", "b, a, c" or "1 b, 2 a". The caller owns the result. */
char *picks_text(const Part *part, const Picks *picks);
