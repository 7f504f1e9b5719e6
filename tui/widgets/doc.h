/* Lines of inked text, laid out for one width. */
#pragma once

#include "tui/term/rich.h"

typedef struct {
    int width;
    GPtrArray *lines; /* of Rich */
} Doc;

Doc *doc_new(int width);
void doc_free(Doc *doc);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Doc, doc_free)

int doc_height(const Doc *doc);
Rich *doc_at(const Doc *doc, int row);

/* Adds an empty line for the caller to fill. The doc owns it. */
Rich *doc_line(Doc *doc);

/* A blank line, unless the doc is empty or ends with one. */
void doc_gap(Doc *doc);

/* Breaks `text` at spaces and newlines. `lead`, which may be NULL, starts the first line, and the
 * others are indented as far. */
void doc_wrap(Doc *doc, const Rich *lead, const Rich *text);

void doc_text(Doc *doc, Ink ink, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Wrapped text after a mark, such as a tick or a label. */
void doc_item(Doc *doc, Ink mark_ink, const char *mark, Ink ink, const char *format, ...)
    G_GNUC_PRINTF(5, 6);

/* A gap and a title. */
void doc_heading(Doc *doc, const char *title);

/* Copies `inner`'s lines, the first after `lead` and the others after `rest`; a NULL `rest`
 * indents them as far as `lead`. */
void doc_nest(Doc *doc, const Rich *lead, const Rich *rest, const Doc *inner);

/* A line of code after `lead`. What does not fit goes on after `rest`, further in than the code. */
void doc_fold(Doc *doc, const Rich *lead, const Rich *rest, const Rich *code);

/* Copies `tail`'s lines from `row` on. */
void doc_append(Doc *doc, const Doc *tail, int row);

/* Adds modifiers or a tag to the lines from `row` on. */
void doc_mark(Doc *doc, int row, Ink marks);

/* The characters alone, a newline after each line. The caller owns the result. */
char *doc_plain(const Doc *doc);
