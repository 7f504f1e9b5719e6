/* A drawn question as a document. Each function appends to `document`. */
#pragma once

#include "base/document/document.h"
#include "course/question.h"

/* The prompt and its code. */
void question_write(Document *document, const Question *question);

/* What a part's answer is chosen from: the numbered lines to match, then the lettered options.
 * Option i has the tag i + 1, and is pointed at if bit i of `chosen` is set. */
void part_write_options(Document *document, const Part *part, guint chosen);

/* The right answer after `label`, and then the working, if there is any, after `working_label`. */
void part_write_solution(Document *document, const Part *part, const char *label,
                         const char *working_label);
