/* The words of a question being worked on. Tags are TAG_PART or TAG_OPTION plus an index. */
#pragma once

#include "base/document/page.h"
#include "course/question_document.h"
#include "grader/study/attempt.h"

enum { TAG_OPTION = 1, TAG_PART = TAG_OPTION + MAX_OPTIONS };

/* Hint `index` of `count`, counted from 0. */
void question_text_hint(Document *document, guint index, guint count, const char *hint);

/* A part's mark, its prompt and the answer given. */
Document *question_text_summary(Document *document, const Attempt *attempt, guint index);

/* The parts before `end` with their prompts, or briefly: only the numbers and formulas given. */
void question_text_earlier(Page *page, const Attempt *attempt, guint end, gboolean briefly);

/* A mark for each part, for finding one's way. */
void question_text_trail(Rich *line, const Attempt *attempt, guint current);

/* One part's prompt, options, hints and solution. The options that `typing` names are pointed at.
 */
void question_text_part(Page *page, const Attempt *attempt, guint index, const char *typing);

/* How `typing` would be read. */
void question_text_reading(Page *page, const Part *part, const char *typing, gboolean refused);

/* The verdict on the answer that was given, and the measurement beside it. */
void question_text_verdict(Page *page, const Attempt *attempt, guint index);

/* "You said 4 FLOP/B; measured 4 FLOP/B. They agree." Nothing until there are both. */
void question_text_measured(Document *document, const Attempt *attempt, guint index);
