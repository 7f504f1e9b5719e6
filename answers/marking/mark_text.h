/* A mark as a document. */
#pragma once

#include "answers/marking/mark.h"
#include "base/document/document.h"

/* Where a mark is shown decides its words: the TUI says "Not yet" where feedback says "wrong". */
typedef enum { MARK_IN_COMMAND, MARK_ON_SCREEN, MARK_IN_FEEDBACK } MarkSetting;

const char *mark_words(const Mark *mark, MarkSetting setting);
const char *mark_glyph(const Mark *mark);
Ink mark_ink(const Mark *mark);

/* Appends the verdict, how the answer was read, and the feedback. In a feedback file the verdict
 * stands beside the points, so there this appends the feedback alone. */
void mark_write(Document *document, const Part *part, const Mark *mark, MarkSetting setting);
