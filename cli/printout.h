/* A drawn question as `show` and `course key` give it: as JSON, and that JSON as text. */
#pragma once

#include "course/question.h"

typedef enum { PRINTOUT_HINTS = 1, PRINTOUT_ANSWERS = 2 } PrintoutFlags;

/* Reads the value of --variant. */
gboolean printout_parse_variant(const char *text, Variant *variant, GError **error);

/* `only` keeps one part, or is NULL for all. The caller owns the result. */
cJSON *printout_of(const Question *question, const Part *only, PrintoutFlags flags);

/* Also prints what a command added: "lesson", "signature", "goals", and a part's "typed" and
 * "measured_text". */
void printout_print(const cJSON *printout);

/* The pieces, for a command that asks one part at a time: the prompt and code; a part with its
 * options; and Markdown that hangs after `mark` (NULL text prints nothing). */
void printout_opening(const Question *question);
void printout_part(const Part *part);
void printout_markdown(const char *mark, const char *text);
