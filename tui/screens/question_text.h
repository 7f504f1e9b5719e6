/* The words of a question being worked on. Tags are TAG_PART or TAG_OPTION plus an index. */
#pragma once

#include "tui/model/attempt.h"
#include "tui/widgets/doc.h"

enum { TAG_OPTION = 1, TAG_PART = TAG_OPTION + MAX_OPTIONS };

/* The prompt and its code. */
void question_text_prompt(Doc *doc, const Question *question);

/* A part's mark, its prompt and the answer given. */
void question_text_summary(Doc *doc, const Attempt *attempt, guint index);

/* The parts before `end` with their prompts, or briefly: only the numbers and formulas given. */
void question_text_earlier(Doc *doc, const Attempt *attempt, guint end, gboolean briefly);

/* A mark for each part, for finding one's way. */
void question_text_trail(Rich *line, const Attempt *attempt, guint current);

/* One part's prompt, options, hints and solution. The options that `typing` names are pointed at.
 */
void question_text_part(Doc *doc, const Attempt *attempt, guint index, const char *typing);

/* How `typing` would be read. */
void question_text_reading(Doc *doc, const Part *part, const char *typing, gboolean refused);

/* The verdict on the answer that was given, and the measurement beside it. */
void question_text_verdict(Doc *doc, const Attempt *attempt, guint index);

/* "You said 4 FLOP/B. Measured: 4 FLOP/B", with whether they agree. */
void question_text_measured(Doc *doc, const Attempt *attempt, guint index);
