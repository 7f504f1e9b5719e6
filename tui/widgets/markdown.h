/* Markdown, laid out for a terminal: CommonMark with tables, and colours for CUDA. */
#pragma once

#include "tui/widgets/doc.h"

/* Appends `text` to the doc. */
void markdown_lay_out(Doc *doc, const char *text);

/* The same, hanging after a mark such as "Hint 1  ". */
void markdown_item(Doc *doc, Ink mark_ink, const char *mark, const char *text);

/* A block of code, highlighted unless `language` names another; long lines fold. */
void markdown_code(Doc *doc, const char *language, const char *code);
