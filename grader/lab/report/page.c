#include "grader/lab/report/page.h"

#include "base/text.h"

#include <string.h>

enum { MAX_OUTPUT_LINES = 20, MAX_BLOCK_WIDTH = 200, MAX_QUOTE_WIDTH = 110 };

Page page_open(const char *file_name, const char *source, TextSink sink, void *data)
{
    Page page = { .sink = sink, .data = data, .file_name = file_name };
    page.lines = g_strsplit(source ? source : "", "\n", -1);
    page.n_lines = g_strv_length(page.lines);
    return page;
}

void page_clear(Page *page)
{
    g_strfreev(page->lines);
}

static G_GNUC_PRINTF(1, 0) char *format_printable(const char *format, va_list args)
{
    g_autofree char *raw = g_strdup_vprintf(format, args);
    return text_printable(raw);
}

void page_print(const Page *page, Tone tone, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = format_printable(format, args);
    va_end(args);
    page->sink(tone, text, page->data);
}

/* The bytes of `text` that go on one line of `width`. A word is never split. */
static int wrapped_length(const char *text, size_t width)
{
    size_t length = strcspn(text, " \n");
    while (text[length] == ' ') {
        const size_t longer = length + 1 + strcspn(text + length + 1, " \n");
        if (longer > width)
            break;
        length = longer;
    }
    return (int)length;
}

void page_wrap(const Page *page, Tone tone, int indent, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = format_printable(format, args);
    va_end(args);
    for (const char *rest = text; *rest;) {
        const int length = wrapped_length(rest, PAGE_WIDTH - indent);
        page_print(page, tone, "%*s%.*s\n", indent, "", length, rest);
        rest += length + (rest[length] != '\0');
    }
}

static char *shorten(const char *raw, guint width)
{
    g_autofree char *text = text_printable(raw);
    if (g_utf8_strlen(text, -1) <= (glong)width)
        return g_steal_pointer(&text);
    *g_utf8_offset_to_pointer(text, MAX(width, 3) - 3) = '\0';
    return g_strconcat(text, "...", NULL);
}

void page_block(const Page *page, Tone tone, int indent, const char *text, guint most)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    const guint count = g_strv_length(lines) - g_str_has_suffix(text, "\n");
    for (guint i = 0; i < MIN(count, most); i++) {
        g_autofree char *line = shorten(g_strchomp(lines[i]), MAX_BLOCK_WIDTH);
        page_print(page, tone, "%*s%s\n", *line ? indent : 0, "", line);
    }
    if (count > most)
        page_print(page, TONE_QUIET, "%*s... and more\n", indent, "");
}

char *page_source_line(const Page *page, uint32_t line, guint width)
{
    g_autofree char *text = g_strdup(line && line <= page->n_lines ? page->lines[line - 1] : "");
    return shorten(g_strdelimit(g_strstrip(text), "\t", ' '), width);
}

static void quote(const Page *page, uint32_t line)
{
    g_autofree char *text = page_source_line(page, line, MAX_QUOTE_WIDTH);
    if (!*text)
        return;
    page_print(page, TONE_QUIET, "  %4u | ", line);
    page_print(page, TONE_PLAIN, "%s\n", text);
}

void page_finding(const Page *page, const Finding *finding)
{
    page_print(page, TONE_HEADING, "%s:", page->file_name);
    if (finding->line)
        page_print(page, TONE_HEADING, "%u:", finding->line);
    if (finding->severity == SEVERITY_ERROR)
        page_print(page, finding->kind == VERDICT_UNSUPPORTED ? TONE_WARN : TONE_BAD, " %s\n",
                   verdict_name(finding->kind));
    else
        page_print(page, TONE_WARN, " warning\n");
    quote(page, MIN(finding->line, finding->other_line));
    if (finding->line != finding->other_line)
        quote(page, MAX(finding->line, finding->other_line));
    page_wrap(page, TONE_PLAIN, 2, "%s", finding->message);
    if (finding->advice)
        page_wrap(page, TONE_PLAIN, 2, "Hint: %s", finding->advice);
}

void page_output(const Page *page, const char *output)
{
    if (!output || !*output)
        return;
    page_print(page, TONE_HEADING, "\nYour code printed\n");
    page_block(page, TONE_PLAIN, 2, output, MAX_OUTPUT_LINES);
}
