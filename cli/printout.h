/* A drawn question as `show` and `course key` give it: as JSON, and as a document. */
#pragma once

#include "answers/marking/mark_text.h"
#include "course/question_document.h"

typedef enum { PRINTOUT_HINTS = 1, PRINTOUT_ANSWERS = 2 } PrintoutFlags;

/* Reads the value of --variant. */
gboolean printout_parse_variant(const char *text, Variant *variant, GError **error);

/* `only` keeps one part, or is NULL for all. The caller owns the result. */
cJSON *printout_of(const Question *question, const Part *only, PrintoutFlags flags);

/* Appends the question as `printout` selects it, with whatever a command added there: "lesson",
 * "signature", "goals", and a part's "typed" and "measured_text". */
void printout_write(Document *document, const Question *question, const cJSON *printout);

/* Appends a part's name, prompt and options. Returns the indented block that holds the last two. */
Document *printout_write_part(Document *document, const Part *part);

/* Prints a mark, for `answer` and `drill`. */
void printout_mark(const Part *part, const Mark *mark);
