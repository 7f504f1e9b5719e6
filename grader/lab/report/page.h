/* Text for a terminal or a file: wrapped prose, and findings beside the lines they are about. */
#pragma once

#include "grader/lab/report/report.h"

enum { PAGE_WIDTH = 79 };

typedef struct {
    TextSink sink;
    void *data;
    const char *file_name;
    char **lines; /* of the source, from index 0 */
    guint n_lines;
} Page;

/* `source` may be NULL. */
Page page_open(const char *file_name, const char *source, TextSink sink, void *data);
void page_clear(Page *page);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Page, page_clear)

/* Everything reaches the sink printable. */
void page_print(const Page *page, Tone tone, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A paragraph, indented and wrapped. */
void page_wrap(const Page *page, Tone tone, int indent, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Lines as they are, indented; past `most`, how many were left out. */
void page_block(const Page *page, Tone tone, int indent, const char *text, guint most);

/* A source line, counted from 1, without its indentation and cut to `width` characters. The caller
 * frees it. */
char *page_source_line(const Page *page, uint32_t line, guint width);

void page_finding(const Page *page, const Finding *finding);

/* What a kernel printed; nothing for NULL or "". */
void page_output(const Page *page, const char *output);
