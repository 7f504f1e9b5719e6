#include "base/document/page.h"

#include "base/tokens.h"

#include <string.h>

enum { LEAST_WIDTH = 2 }; /* room for a wide character */
enum { FOLD_INDENT = 4, CODE_INDENT = 4, LONGEST_RULE = 200, GUTTER = 2, LEAST_COLUMN = 4 };

Page *page_new(int width)
{
    Page *page = g_new0(Page, 1);
    page->width = MAX(width, LEAST_WIDTH);
    page->lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    return page;
}

void page_free(Page *page)
{
    if (page)
        g_ptr_array_unref(page->lines);
    g_free(page);
}

int page_height(const Page *page)
{
    return (int)page->lines->len;
}

Rich *page_at(const Page *page, int row)
{
    return page->lines->pdata[row];
}

Rich *page_line(Page *page)
{
    Rich *line = rich_new();
    g_ptr_array_add(page->lines, line);
    return line;
}

/* Appends a marker, a rule or a piece of code to a line. */
static void add_glyphs(const Page *page, Rich *line, Ink ink, const char *text)
{
    (page->medium == MEDIUM_FILE ? rich_add_exact : rich_add)(line, ink, text);
}

static void add_rule(const Page *page, Rich *line, int width)
{
    for (int i = 0; i < width; i++)
        add_glyphs(page, line, INK_FAINT, "─");
}

void page_gap(Page *page)
{
    if (page_height(page) > page->top && rich_width(page_at(page, page_height(page) - 1)))
        page_line(page);
}

/* How many of `count` cells go on a line of `width`. A longer word is split only if `splits`. */
static int line_length(const Cell *cells, int count, int width, gboolean splits)
{
    int last_space = 0;
    for (int i = 0; i < count && (i <= width || (!splits && !last_space)); i++) {
        if (cells[i].c == '\n')
            return i;
        const gboolean binds =
            cells[i].ink & INK_UNBROKEN && last_space && !(cells[last_space].ink & INK_UNBROKEN);
        if (cells[i].c == ' ' && i > 0 && cells[i - 1].c != ' ' && !binds)
            last_space = i;
    }
    if (count <= width || (!splits && !last_space))
        return count;
    return last_space ? last_space : width - (cells[width].c == 0);
}

void page_wrap(Page *page, const Rich *text)
{
    const Cell *cells = rich_cells(text);
    const int count = rich_width(text);
    for (int at = 0; at < count;) {
        const int length =
            line_length(cells + at, count - at, page->width, page->medium == MEDIUM_SCREEN);
        g_array_append_vals(page_line(page), cells + at, (guint)length);
        at += length;
        while (at < count && cells[at].c == ' ')
            at++;
        if (at < count && cells[at].c == '\n')
            at++;
    }
}

void page_item(Page *page, Ink marker_ink, const char *marker, Ink ink, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    g_autoptr(Document) document = document_new();
    document_span(document_item(document, marker_ink, "%s", marker), ink, "%s", text);
    page_add(page, document);
}

void page_fold(Page *page, const Rich *lead, const Rich *rest, const Rich *code)
{
    const Cell *cells = rich_cells(code);
    const int count = rich_width(code), room = MAX(page->width - rich_width(lead), 2 * LEAST_WIDTH);
    int indent = 0;
    while (indent < count && cells[indent].c == ' ')
        indent++;
    indent = MIN(indent + FOLD_INDENT, room / 2);

    int at = 0;
    do {
        Rich *line = page_line(page);
        rich_append(line, at ? rest : lead);
        rich_repeat(line, INK_PLAIN, " ", at ? indent : 0);
        const int length =
            count ? line_length(cells + at, count - at, at ? room - indent : room, TRUE) : 0;
        if (length)
            g_array_append_vals(line, cells + at, (guint)length);
        for (at += MAX(length, 1); at < count && cells[at].c == ' ';)
            at++;
    } while (at < count);
}

void page_append(Page *page, const Page *tail, int row)
{
    for (row = MAX(row, 0); row < page_height(tail); row++)
        rich_append(page_line(page), page_at(tail, row));
}

void page_mark(Page *page, int row, Ink marks)
{
    for (; row < page_height(page); row++)
        rich_mark(page_at(page, row), 0, marks);
}

/* ---- Colours for CUDA ---- */

static Ink token_ink(const SourceToken *token, gboolean names_directive)
{
    static const char keywords[] =
        "asm auto bool break case char class const constexpr continue default dim3 do double else "
        "enum extern false float float2 float4 for half if inline int long namespace nullptr "
        "return short size_t sizeof static struct switch template true typedef typename unsigned "
        "using void volatile while #";
    if (token->kind == SOURCE_STRING || token->kind == SOURCE_NUMBER)
        return token->kind == SOURCE_STRING ? INK_CODE : INK_NUMBER;
    if (source_token_among(token, "threadIdx blockIdx blockDim gridDim warpSize") ||
        g_str_has_prefix(token->text, "__") || g_str_has_prefix(token->text, "cuda") ||
        g_str_has_prefix(token->text, "atomic"))
        return INK_ACCENT;
    return names_directive || source_token_among(token, keywords) ? INK_KEYWORD : INK_PLAIN;
}

/* `*line` is the unfinished line, or NULL. */
static void add_source(Page *page, Rich **line, Ink ink, const char *at, const char *end)
{
    while (at < end) {
        const char *newline = memchr(at, '\n', (gsize)(end - at));
        const char *stop = newline ? newline : end;
        const gboolean before_crlf = stop > at && stop[-1] == '\r';
        g_autofree char *piece = g_strndup(at, (gsize)(stop - at - before_crlf));
        *line = *line ? *line : page_line(page);
        add_glyphs(page, *line, ink, piece);
        *line = newline ? NULL : *line;
        at = stop + (newline != NULL);
    }
}

/* Only white space and comments lie between tokens. */
static void add_between(Page *page, Rich **line, const char *at, const char *end)
{
    const char *comment = at + strspn(at, " \t\r\n\\");
    add_source(page, line, INK_PLAIN, at, MIN(comment, end));
    add_source(page, line, INK_FAINT, comment, end);
}

Page *page_of_cuda(const char *source)
{
    Page *page = page_new(G_MAXINT);
    Rich *line = NULL;
    g_autoptr(GArray) tokens = source_tokens(source);
    for (guint i = 0; i < tokens->len; i++) {
        const SourceToken *token = &g_array_index(tokens, SourceToken, i);
        add_between(page, &line, source, token->text);
        source = token->text + token->length;
        add_source(page, &line, token_ink(token, i > 0 && token[-1].starts_directive), token->text,
                   source);
    }
    add_between(page, &line, source, source + strlen(source));
    return page;
}

/* ---- Laying out a document ---- */

static void add_spans(Rich *rich, const Document *block, Medium medium)
{
    const gboolean exact =
        medium == MEDIUM_FILE ||
        (medium == MEDIUM_STDOUT && (block->kind == BLOCK_LINE || !rich_is_ascii()));
    Ink heading = INK_PLAIN;
    if (block->kind == BLOCK_HEADING)
        heading = INK_BOLD | (block->level <= 2 ? INK_ACCENT : 0) |
                  (block->level == 1 ? INK_UNDERLINE : 0);
    for (guint i = 0; block->spans && i < block->spans->len; i++) {
        const TextSpan *span = &g_array_index(block->spans, TextSpan, i);
        const Ink own_colour = span->ink & INK_COLOUR_MASK ? INK_COLOUR_MASK : 0;
        (exact ? rich_add_exact : rich_add)(rich, span->ink | (heading & ~own_colour), span->text);
    }
}

static gboolean is_one_line(const Rich *text, int width)
{
    return text->len &&
           line_length(rich_cells(text), rich_width(text), width, TRUE) == rich_width(text);
}

static void add_contents(Page *page, const Document *block)
{
    Rich *line = block->spans ? page_line(page) : NULL;
    if (line)
        add_spans(line, block, page->medium);
    const gboolean stays_whole =
        line && block->kind == BLOCK_LINE && (page->medium != MEDIUM_SCREEN || !rich_width(line));
    if (line && !stays_whole && !is_one_line(line, page->width)) {
        g_autoptr(Rich) text = g_ptr_array_steal_index(page->lines, page->lines->len - 1);
        page_wrap(page, text);
    }
    for (guint i = 0; block->blocks && i < block->blocks->len; i++)
        page_add(page, block->blocks->pdata[i]);
}

/* Lays the contents out in the room that the marker leaves, and then moves them over. */
static void add_nested(Page *page, const Document *block)
{
    const gboolean is_quote = block->kind == BLOCK_QUOTE;
    g_autoptr(Rich) lead = rich_new();
    add_glyphs(page, lead, is_quote ? INK_ACCENT : block->marker_ink,
               is_quote ? "│ " : block->marker);
    Page inner = { MAX(page->width - rich_width(lead), LEAST_WIDTH), page->lines, page->medium,
                   page_height(page) };
    add_contents(&inner, block);
    if (page_height(page) == inner.top && rich_end(lead))
        page_line(page);
    for (int row = inner.top; row < page_height(page); row++) {
        if (row == inner.top || is_quote || rich_width(page_at(page, row)))
            g_array_prepend_vals(page_at(page, row), lead->data, lead->len);
        for (int i = 0; i < rich_width(lead) && !is_quote; i++)
            rich_cells(lead)[i] = (Cell){ ' ', INK_PLAIN };
    }
}

/* Gives the lines of a code block CUDA's colours, under any marks that they have. */
static void colour_as_cuda(Page *lines, const Document *block)
{
    g_autofree char *code = document_own_text(block);
    g_autoptr(Page) coloured = page_of_cuda(code);
    for (int row = 0; row < MIN(page_height(lines), page_height(coloured)); row++) {
        const Rich *line = page_at(lines, row), *colours = page_at(coloured, row);
        for (int i = 0; i < MIN(rich_width(line), rich_width(colours)); i++)
            rich_cells(line)[i].ink |= rich_cells(colours)[i].ink;
    }
}

/* The lines of a code block, unwrapped, in the inks of its spans. */
static Page *code_lines(const Document *block, Medium medium)
{
    static const char *const c_like[] = { "cuda", "cu", "c", "cpp", "c++", NULL };
    Page *lines = page_new(G_MAXINT);
    lines->medium = medium == MEDIUM_SCREEN ? MEDIUM_SCREEN : MEDIUM_FILE;
    Rich *line = NULL;
    for (guint i = 0; block->spans && i < block->spans->len; i++) {
        const TextSpan *span = &g_array_index(block->spans, TextSpan, i);
        add_source(lines, &line, span->ink, span->text, span->text + strlen(span->text));
    }
    while (page_height(lines) && !rich_end(page_at(lines, page_height(lines) - 1)))
        g_ptr_array_remove_index(lines->lines, lines->lines->len - 1);
    if (medium == MEDIUM_SCREEN && g_strv_contains(c_like, block->marker))
        colour_as_cuda(lines, block);
    return lines;
}

static void add_code(Page *page, const Document *block)
{
    g_autoptr(Page) lines = code_lines(block, page->medium);
    g_autoptr(Rich) bar = rich_of(INK_FAINT, "│ "), fold = rich_of(INK_FAINT, "┊ ");
    for (int row = 0; row < page_height(lines); row++) {
        Rich *code = page_at(lines, row);
        g_array_set_size(code, (guint)rich_end(code));
        if (page->medium == MEDIUM_SCREEN) {
            page_fold(page, bar, fold, code);
            continue;
        }
        Rich *line = page_line(page);
        rich_repeat(line, INK_PLAIN, " ", CODE_INDENT);
        rich_append(line, code);
    }
}

static Document *child(const Document *block, guint index)
{
    return block->blocks && index < block->blocks->len ? block->blocks->pdata[index] : NULL;
}

/* The height of the tallest caption (`part` 0) or picture (`part` 1) among a drawing's frames. */
static int tallest(const Page *page, const Document *steps, guint part)
{
    int height = 0;
    for (guint i = 0; child(steps, i); i++) {
        g_autoptr(Page) trial = page_new(page->width);
        page_add(trial, child(child(steps, i), part));
        height = MAX(height, page_height(trial));
    }
    return height;
}

/* One frame, padded to the size of the largest, so that nothing else moves as the frames change. */
static void add_present_step(Page *page, const Document *steps)
{
    const int count = (int)steps->blocks->len, step = MIN(steps->step, count);
    Rich *title = page_line(page);
    rich_add(title, (step > 1 ? INK_ACCENT : INK_FAINT) | INK_TAG(TAG_STEP_BACK), "◀ ");
    rich_addf(title, INK_ACCENT | INK_BOLD, "step %d of %d", step, count);
    rich_add(title, step < count ? INK_ACCENT : INK_FAINT, " ▶");
    for (guint part = 0; part < 2; part++) {
        const int end = page_height(page) + tallest(page, steps, part);
        page_add(page, child(child(steps, (guint)step - 1), part));
        while (page_height(page) < end)
            rich_add(page_line(page), INK_FAINT, part ? "│" : " ");
    }
}

static void add_every_step(Page *page, const Document *steps)
{
    for (guint i = 0; child(steps, i); i++) {
        if (i)
            page_gap(page);
        if (steps->blocks->len > 1)
            rich_addf(page_line(page), INK_ACCENT | INK_BOLD, "step %u of %u", i + 1,
                      steps->blocks->len);
        page_add(page, child(steps, i));
    }
}

static int longest_word(const Rich *text)
{
    int longest = 0;
    for (int i = 0, run = 0; i < rich_width(text); i++) {
        run = rich_cells(text)[i].c == ' ' ? 0 : run + 1;
        longest = MAX(longest, run);
    }
    return longest;
}

/* Takes `excess` columns from the widest, none going below its floor. Returns what is left over. */
static int squeeze(int *widths, const int *floors, int count, int excess)
{
    for (; excess > 0; excess--) {
        int widest = -1;
        for (int c = 0; c < count; c++)
            if (widths[c] > (floors ? floors[c] : LEAST_COLUMN) &&
                (widest < 0 || widths[c] > widths[widest]))
                widest = c;
        if (widest < 0)
            break;
        widths[widest]--;
    }
    return excess;
}

/* The widest columns wrap first, and words are split only when that is not enough. */
static int *column_widths(const Page *page, const Document *table, int count)
{
    int *widths = g_new0(int, count), excess = GUTTER * (count - 1) - page->width;
    g_autofree int *words = g_new0(int, count);
    for (int c = 0; c < count; excess += widths[c++])
        for (guint r = 0; child(table, r); r++) {
            g_autoptr(Rich) text = rich_new();
            if (child(child(table, r), (guint)c))
                add_spans(text, child(child(table, r), (guint)c), page->medium);
            widths[c] = MAX(widths[c], MIN(rich_width(text), page->width));
            words[c] = MAX(words[c], longest_word(text));
        }
    squeeze(widths, NULL, count, squeeze(widths, words, count, excess));
    return widths;
}

static void add_cell(Page *page, const Document *cell, int top, int x, int width)
{
    g_autoptr(Rich) whole = rich_new();
    g_autoptr(Page) wrapped = page_new(width);
    add_spans(whole, cell, page->medium);
    page_wrap(wrapped, whole);
    for (int i = 0; i < page_height(wrapped); i++) {
        Rich *line = top + i < page_height(page) ? page_at(page, top + i) : page_line(page);
        const Rich *text = page_at(wrapped, i);
        rich_fit(line, x + (cell->align_right ? width - rich_width(text) : 0));
        rich_append(line, text);
    }
}

static void add_table(Page *page, const Document *table)
{
    guint count = 0;
    while (child(table, 0) && child(child(table, 0), count))
        count++;
    g_autofree int *widths = column_widths(page, table, (int)count);
    for (guint r = 0; child(table, r); r++) {
        const Document *row = child(table, r);
        const gboolean is_titles = r == 0 && !table->untitled;
        const int top = page_height(page);
        page_line(page);
        for (guint c = 0, x = 0; c < count && child(row, c); x += (guint)widths[c++] + GUTTER)
            add_cell(page, child(row, c), top, (int)x, widths[c]);
        page_mark(page, top, row->marks | (is_titles ? INK_BOLD : 0));
        Rich *rule = is_titles ? page_line(page) : NULL;
        for (guint c = 0; rule && c < count; c++) {
            rich_repeat(rule, INK_PLAIN, " ", c ? GUTTER : 0);
            add_rule(page, rule, widths[c]);
        }
    }
}

void page_add(Page *page, const Document *document)
{
    const int top = page_height(page), full_width = page->width;
    page->width = document->width ? MIN(document->width, full_width) : full_width;
    if (document->kind == BLOCK_GAP)
        page_gap(page);
    else if (document->kind == BLOCK_RULE)
        add_rule(page, page_line(page), MIN(page->width, LONGEST_RULE));
    else if (document->kind == BLOCK_ITEM || document->kind == BLOCK_QUOTE)
        add_nested(page, document);
    else if (document->kind == BLOCK_CODE)
        add_code(page, document);
    else if (document->kind == BLOCK_STEPS)
        (document->step ? add_present_step : add_every_step)(page, document);
    else if (document->kind == BLOCK_TABLE)
        add_table(page, document);
    else
        add_contents(page, document);
    page->width = full_width;
    if (document->marks)
        page_mark(page, top, document->marks);
}

void page_markdown(Page *page, const char *text)
{
    g_autoptr(Document) document = document_new();
    document_markdown(document, text);
    if (*text)
        page_gap(page);
    page_add(page, document);
}

char *document_plain(const Document *document, int width)
{
    g_autoptr(Page) page = page_new(width);
    page->medium = MEDIUM_FILE;
    page_add(page, document);
    GString *plain = g_string_new(NULL);
    for (int row = 0; row < page_height(page); row++) {
        const Rich *line = page_at(page, row);
        for (int i = 0, end = rich_end(line); i < end; i++)
            cell_write(rich_cells(line)[i], plain);
        g_string_append_c(plain, '\n');
    }
    return g_string_free(plain, FALSE);
}
