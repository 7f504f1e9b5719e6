/* A page is lines of styled text, laid out for one width. Documents are laid out on it, and the
 * TUI's pictures write on it directly. */
#pragma once

#include "base/document/document.h"

/* Away from a screen nothing is lost by running past the width, so words, code and BLOCK_LINE stay
 * whole there, fit to be copied. */
typedef enum {
    MEDIUM_SCREEN,
    MEDIUM_STDOUT, /* prose is spelt for the locale, as on a screen */
    MEDIUM_FILE,   /* always UTF-8 */
} Medium;

typedef struct {
    int width;
    GPtrArray *lines; /* of Rich */
    Medium medium;
    int top; /* the row where the block being laid out starts; no gap opens a block */
} Page;

/* An empty page for a screen. */
Page *page_new(int width);
void page_free(Page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, page_free)

int page_height(const Page *page);
Rich *page_at(const Page *page, int row);

/* Adds an empty line for the caller to fill. The page owns it. */
Rich *page_line(Page *page);

/* A blank line, unless the page is empty or ends with one. */
void page_gap(Page *page);

/* Breaks `text` at spaces and newlines. */
void page_wrap(Page *page, const Rich *text);

/* A paragraph that hangs after a marker, such as a tick or a label; and one without. */
void page_item(Page *page, Ink marker_ink, const char *marker, Ink ink, const char *format, ...)
    G_GNUC_PRINTF(5, 6);
#define page_text(page, ...) page_item(page, INK_PLAIN, "", __VA_ARGS__)

/* A line of code after `lead`. What does not fit goes on after `rest`, further in than the code. */
void page_fold(Page *page, const Rich *lead, const Rich *rest, const Rich *code);

/* Copies `tail`'s lines from `row` on. */
void page_append(Page *page, const Page *tail, int row);

/* Adds modifiers or a tag to the lines from `row` on. */
void page_mark(Page *page, int row, Ink marks);

/* Lays a document out at the end of the page. */
void page_add(Page *page, const Document *document);

/* A gap and then Markdown. */
void page_markdown(Page *page, const char *text);

/* CUDA in colour, with one unwrapped line for each line of `source`. The caller owns the result. */
Page *page_of_cuda(const char *source);

/* A document as a file holds it, with a newline after each line. The caller owns the result. */
char *document_plain(const Document *document, int width);
