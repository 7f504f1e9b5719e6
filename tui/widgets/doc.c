#include "tui/widgets/doc.h"

enum { LEAST_WIDTH = 2 }; /* room for a wide character */
enum { FOLD_INDENT = 4 };

Doc *doc_new(int width)
{
    Doc *doc = g_new(Doc, 1);
    doc->width = MAX(width, LEAST_WIDTH);
    doc->lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    return doc;
}

void doc_free(Doc *doc)
{
    if (doc)
        g_ptr_array_unref(doc->lines);
    g_free(doc);
}

int doc_height(const Doc *doc)
{
    return (int)doc->lines->len;
}

Rich *doc_at(const Doc *doc, int row)
{
    return doc->lines->pdata[row];
}

Rich *doc_line(Doc *doc)
{
    Rich *line = rich_new();
    g_ptr_array_add(doc->lines, line);
    return line;
}

void doc_gap(Doc *doc)
{
    if (doc_height(doc) && rich_width(doc_at(doc, doc_height(doc) - 1)))
        doc_line(doc);
}

/* How many of `count` cells go on a line of `width`. */
static int line_length(const Cell *cells, int count, int width)
{
    int last_space = 0;
    for (int i = 0; i < count && i <= width; i++) {
        if (cells[i].c == '\n')
            return i;
        if (cells[i].c == ' ' && i > 0 && cells[i - 1].c != ' ')
            last_space = i;
    }
    if (count <= width)
        return count;
    return last_space ? last_space : width - (cells[width].c == 0);
}

static void wrap_plainly(Doc *doc, const Rich *text)
{
    const Cell *cells = rich_cells(text);
    const int count = rich_width(text);
    for (int at = 0; at < count;) {
        const int length = line_length(cells + at, count - at, doc->width);
        g_array_append_vals(doc_line(doc), cells + at, (guint)length);
        at += length;
        while (at < count && cells[at].c == ' ')
            at++;
        if (at < count && cells[at].c == '\n')
            at++;
    }
}

void doc_wrap(Doc *doc, const Rich *lead, const Rich *text)
{
    if (!lead) {
        wrap_plainly(doc, text);
        return;
    }
    g_autoptr(Doc) inner = doc_new(doc->width - rich_width(lead));
    wrap_plainly(inner, text);
    doc_nest(doc, lead, NULL, inner);
}

static G_GNUC_PRINTF(4, 0) void wrap_formatted(Doc *doc, const Rich *lead, Ink ink,
                                               const char *format, va_list args)
{
    g_autofree char *text = g_strdup_vprintf(format, args);
    g_autoptr(Rich) rich = rich_of(ink, text);
    doc_wrap(doc, lead, rich);
}

void doc_text(Doc *doc, Ink ink, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    wrap_formatted(doc, NULL, ink, format, args);
    va_end(args);
}

void doc_item(Doc *doc, Ink mark_ink, const char *mark, Ink ink, const char *format, ...)
{
    g_autoptr(Rich) lead = rich_of(mark_ink, mark);
    va_list args;
    va_start(args, format);
    wrap_formatted(doc, lead, ink, format, args);
    va_end(args);
}

void doc_heading(Doc *doc, const char *title)
{
    doc_gap(doc);
    doc_text(doc, INK_ACCENT | INK_BOLD, "%s", title);
}

void doc_nest(Doc *doc, const Rich *lead, const Rich *rest, const Doc *inner)
{
    for (int row = 0; row < MAX(doc_height(inner), 1); row++) {
        const Rich *text = row < doc_height(inner) ? doc_at(inner, row) : NULL;
        Rich *line = doc_line(doc);
        if (row == 0 || rest)
            rich_append(line, row == 0 ? lead : rest);
        else if (text && rich_width(text))
            rich_fit(line, rich_width(lead));
        if (text)
            rich_append(line, text);
    }
}

void doc_fold(Doc *doc, const Rich *lead, const Rich *rest, const Rich *code)
{
    const Cell *cells = rich_cells(code);
    const int count = rich_width(code), room = MAX(doc->width - rich_width(lead), 2 * LEAST_WIDTH);
    int indent = 0;
    while (indent < count && cells[indent].c == ' ')
        indent++;
    indent = MIN(indent + FOLD_INDENT, room / 2);

    int at = 0;
    do {
        Rich *line = doc_line(doc);
        rich_append(line, at ? rest : lead);
        rich_repeat(line, INK_PLAIN, " ", at ? indent : 0);
        const int length =
            count ? line_length(cells + at, count - at, at ? room - indent : room) : 0;
        if (length)
            g_array_append_vals(line, cells + at, (guint)length);
        for (at += MAX(length, 1); at < count && cells[at].c == ' ';)
            at++;
    } while (at < count);
}

void doc_append(Doc *doc, const Doc *tail, int row)
{
    for (row = MAX(row, 0); row < doc_height(tail); row++)
        rich_append(doc_line(doc), doc_at(tail, row));
}

void doc_mark(Doc *doc, int row, Ink marks)
{
    for (; row < doc_height(doc); row++)
        rich_mark(doc_at(doc, row), 0, marks);
}

char *doc_plain(const Doc *doc)
{
    GString *plain = g_string_new(NULL);
    for (int row = 0; row < doc_height(doc); row++) {
        g_autofree char *line = rich_text(doc_at(doc, row));
        g_string_append_printf(plain, "%s\n", g_strchomp(line));
    }
    return g_string_free(plain, FALSE);
}
