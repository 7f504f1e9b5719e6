#include "base/document/document.h"

#include "base/text.h"

#include <md4c.h>
#include <string.h>

Document *document_new(void)
{
    return g_new0(Document, 1);
}

void document_free(Document *document)
{
    if (!document)
        return;
    g_clear_pointer(&document->spans, g_array_unref);
    g_clear_pointer(&document->blocks, g_ptr_array_unref);
    g_free(document->marker);
    g_free(document->element);
    g_free(document);
}

Document *document_add(Document *parent, BlockKind kind)
{
    Document *block = document_new();
    block->kind = kind;
    if (!parent->blocks)
        parent->blocks = g_ptr_array_new_with_free_func((GDestroyNotify)document_free);
    g_ptr_array_add(parent->blocks, block);
    return block;
}

static void clear_span(gpointer span)
{
    g_free(((TextSpan *)span)->text);
    g_free(((TextSpan *)span)->link);
}

/* Takes `text`. */
static TextSpan *add_span(Document *block, Ink ink, char *text)
{
    if (!block->spans) {
        block->spans = g_array_sized_new(FALSE, FALSE, sizeof(TextSpan), 4);
        g_array_set_clear_func(block->spans, clear_span);
    }
    TextSpan span = { .ink = ink };
    span.text = text;
    g_array_append_val(block->spans, span);
    return &g_array_index(block->spans, TextSpan, block->spans->len - 1);
}

/* A class's feedback has a million spans, and most of them need no printf. */
static G_GNUC_PRINTF(1, 0) char *format_text(const char *format, va_list args)
{
    if (g_str_equal(format, "%s"))
        return g_strdup(va_arg(args, const char *));
    return strchr(format, '%') ? g_strdup_vprintf(format, args) : g_strdup(format);
}

/* Declares `name` as the text that the calling function's printf arguments make. */
#define FORMATTED(name, format)               \
    va_list args;                             \
    va_start(args, format);                   \
    char *(name) = format_text(format, args); \
    va_end(args)

static Document *add_with_text(Document *parent, BlockKind kind, Ink ink, char *text)
{
    Document *block = document_add(parent, kind);
    add_span(block, ink, text);
    return block;
}

TextSpan *document_span(Document *block, Ink ink, const char *format, ...)
{
    FORMATTED(text, format);
    return add_span(block, ink, text);
}

Document *document_text(Document *parent, Ink ink, const char *format, ...)
{
    FORMATTED(text, format);
    return add_with_text(parent, BLOCK_TEXT, ink, text);
}

Document *document_line(Document *parent, Ink ink, const char *format, ...)
{
    FORMATTED(text, format);
    return add_with_text(parent, BLOCK_LINE, ink, text);
}

Document *document_cell(Document *row, Ink ink, const char *format, ...)
{
    FORMATTED(text, format);
    return add_with_text(row, BLOCK_CELL, ink, text);
}

Document *document_heading(Document *parent, const char *format, ...)
{
    FORMATTED(text, format);
    document_gap(parent);
    Document *heading = add_with_text(parent, BLOCK_HEADING, INK_PLAIN, text);
    heading->level = 2;
    return heading;
}

Document *document_item(Document *parent, Ink ink, const char *format, ...)
{
    FORMATTED(marker, format);
    Document *item = document_add(parent, BLOCK_ITEM);
    item->marker = marker;
    item->marker_ink = ink;
    return item;
}

Document *document_element(Document *parent, const char *format, ...)
{
    FORMATTED(element, format);
    Document *block = document_add(parent, BLOCK_TEXT);
    block->element = element;
    return block;
}

Document *document_indent(Document *parent, int columns)
{
    return document_item(parent, INK_PLAIN, "%*s", columns, "");
}

void document_bar(Document *line, Ink ink, double share, int width)
{
    g_autoptr(Rich) bar = rich_new();
    g_autoptr(GString) text = g_string_new(NULL);
    rich_bar(bar, ink, share, width);
    for (int i = 0; i < rich_width(bar); i++) {
        cell_write(rich_cells(bar)[i], text);
        if (i + 1 < rich_width(bar) && rich_cells(bar)[i + 1].ink == rich_cells(bar)[i].ink)
            continue;
        document_span(line, rich_cells(bar)[i].ink, "%s", text->str);
        g_string_truncate(text, 0);
    }
}

void document_gap(Document *parent)
{
    document_add(parent, BLOCK_GAP);
}

Document *document_table(Document *parent, const char *titles)
{
    Document *table = document_add(parent, BLOCK_TABLE), *row = document_add(table, BLOCK_ROW);
    g_auto(GStrv) names = g_strsplit(titles, "|", -1);
    for (char **name = names; *name; name++)
        document_cell(row, INK_PLAIN, "%s", *name + (**name == '#'))->align_right = **name == '#';
    return table;
}

void document_code(Document *parent, const char *language, const char *code)
{
    if (*code)
        add_with_text(parent, BLOCK_CODE, INK_PLAIN, g_strdup(code))->marker = g_strdup(language);
}

char *document_own_text(const Document *block)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; block->spans && i < block->spans->len; i++)
        g_string_append(text, g_array_index(block->spans, TextSpan, i).text);
    return g_string_free(text, FALSE);
}

/* Makes a span start at byte `at` of the block's text, and returns its index. */
static guint split_spans(Document *block, gsize at)
{
    guint i = 0;
    for (; at > 0 && i < block->spans->len; i++) {
        TextSpan *span = &g_array_index(block->spans, TextSpan, i);
        if (at < strlen(span->text)) {
            const TextSpan rest = { g_strdup(span->text + at), span->ink, g_strdup(span->link) };
            span->text[at] = '\0';
            g_array_insert_val(block->spans, i + 1, rest);
            return i + 1;
        }
        at -= strlen(span->text);
    }
    return i;
}

void document_mark(Document *block, gsize start, gsize length, Ink marks)
{
    const guint first = split_spans(block, start), end = split_spans(block, start + length);
    for (guint i = first; i < end; i++)
        g_array_index(block->spans, TextSpan, i).ink |= marks;
}

/* A caption is not parsed as Markdown, which would take 2*i + 2*j for emphasis. */
static void add_caption(Document *block, const char *text)
{
    for (Ink ink = INK_PLAIN; *text;) {
        const gboolean in_code = (ink & INK_COLOUR_MASK) == INK_CODE;
        gsize length = 0;
        while (text[length] && text[length] != '`' &&
               (in_code || !g_str_has_prefix(text + length, "**")))
            length++;
        if (length)
            add_span(block, ink, g_strndup(text, length));
        text += length;
        ink ^= *text == '`' ? INK_CODE : INK_BOLD;
        text += *text == '*' ? 2 : *text == '`';
    }
}

Document *document_frame(Document *steps, const char *caption)
{
    Document *frame = document_add(steps, BLOCK_TEXT);
    frame->element = g_strdup("figure");
    add_caption(document_element(frame, "figcaption"), caption);
    Document *picture = document_add(frame, BLOCK_CODE);
    picture->marker = g_strdup("");
    return picture;
}

/* ---- Markdown. md4c calls back as it enters and leaves each block and span. ---- */

typedef struct {
    Document *block;
    guint number;   /* of a numbered list's next item; 0 for bullets */
    gboolean tight; /* no blank lines go between the blocks inside */
} OpenBlock;

typedef struct {
    const char *source;
    GArray *open; /* of OpenBlock, the outermost first */
    gboolean started;
    int strong, emphasis, code, link; /* how many of each span are open */
} MarkdownReader;

static OpenBlock *innermost(const MarkdownReader *reader)
{
    return &g_array_index(reader->open, OpenBlock, reader->open->len - 1);
}

static OpenBlock open_block(OpenBlock *outer, MD_BLOCKTYPE type, const void *detail,
                            gboolean is_first)
{
    static const BlockKind kinds[MD_BLOCK_TD + 1] = {
        [MD_BLOCK_QUOTE] = BLOCK_QUOTE, [MD_BLOCK_UL] = BLOCK_LIST,
        [MD_BLOCK_OL] = BLOCK_LIST,     [MD_BLOCK_LI] = BLOCK_ITEM,
        [MD_BLOCK_HR] = BLOCK_RULE,     [MD_BLOCK_H] = BLOCK_HEADING,
        [MD_BLOCK_CODE] = BLOCK_CODE,   [MD_BLOCK_TABLE] = BLOCK_TABLE,
        [MD_BLOCK_TR] = BLOCK_ROW,      [MD_BLOCK_TH] = BLOCK_CELL,
        [MD_BLOCK_TD] = BLOCK_CELL,
    };
    if (!outer->tight && !is_first)
        document_gap(outer->block);
    Document *block = document_add(outer->block, kinds[type]);
    OpenBlock open = { block, 0, type >= MD_BLOCK_TABLE };
    if (type == MD_BLOCK_UL) {
        open.tight = ((const MD_BLOCK_UL_DETAIL *)detail)->is_tight;
    } else if (type == MD_BLOCK_OL) {
        open.tight = ((const MD_BLOCK_OL_DETAIL *)detail)->is_tight;
        open.number = MAX(((const MD_BLOCK_OL_DETAIL *)detail)->start, 1);
        block->element = g_strdup_printf("ol start=%u", open.number);
    } else if (type == MD_BLOCK_LI) {
        open.tight = outer->tight;
        block->marker = outer->number ? g_strdup_printf("%u. ", outer->number++) : g_strdup("• ");
        block->marker_ink = INK_ACCENT;
    } else if (type == MD_BLOCK_H) {
        block->level = (int)((const MD_BLOCK_H_DETAIL *)detail)->level;
    } else if (type == MD_BLOCK_CODE) {
        const MD_ATTRIBUTE *name = &((const MD_BLOCK_CODE_DETAIL *)detail)->lang;
        block->marker = g_strndup(name->size ? name->text : "", name->size);
    } else if (block->kind == BLOCK_CELL) {
        block->align_right = ((const MD_BLOCK_TD_DETAIL *)detail)->align == MD_ALIGN_RIGHT;
    }
    return open;
}

/* The line on which fenced code opens. md4c gives no positions, but the name of the language points
 * into the source, unless there is none or it holds an escape. */
static int fence_line(const char *source, const MD_BLOCK_CODE_DETAIL *code)
{
    int line = 1;
    for (; *source && source != code->lang.text; source++)
        line += *source == '\n';
    return *source ? line : 0;
}

/* Turns the text of a `steps` block into its frames. */
static void split_frames(Document *block)
{
    g_autofree char *text = document_own_text(block);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    g_clear_pointer(&block->spans, g_array_unref);
    block->kind = BLOCK_STEPS;
    Document *picture = NULL;
    for (char **line = lines; *line; line++)
        if (g_str_equal(g_strchomp(*line), "---"))
            picture = NULL;
        else if (picture)
            document_span(picture, INK_PLAIN, "%s\n", *line);
        else if (**line)
            picture = document_frame(block, g_strchug(*line));
}

static int enter_block(MD_BLOCKTYPE type, void *detail, void *data)
{
    MarkdownReader *reader = data;
    const gboolean continues = type == MD_BLOCK_DOC || type == MD_BLOCK_THEAD ||
                               type == MD_BLOCK_TBODY || (type == MD_BLOCK_P && !reader->started);
    const OpenBlock open = continues
                               ? *innermost(reader)
                               : open_block(innermost(reader), type, detail, !reader->started);
    if (type == MD_BLOCK_CODE)
        open.block->line = fence_line(reader->source, detail);
    reader->started |= type != MD_BLOCK_DOC;
    g_array_append_val(reader->open, open);
    return 0;
}

static int leave_block(MD_BLOCKTYPE type, G_GNUC_UNUSED void *detail, void *data)
{
    MarkdownReader *reader = data;
    if (type == MD_BLOCK_CODE && g_str_equal(innermost(reader)->block->marker, "steps"))
        split_frames(innermost(reader)->block);
    g_array_set_size(reader->open, reader->open->len - 1);
    return 0;
}

/* Text that follows a block inside an item goes into a paragraph of its own, after that block. */
static Document *text_target(const MarkdownReader *reader)
{
    Document *block = innermost(reader)->block;
    if (!block->blocks)
        return block;
    Document *last = block->blocks->pdata[block->blocks->len - 1];
    return last->kind == BLOCK_TEXT ? last : document_add(block, BLOCK_TEXT);
}

static int count_span(MarkdownReader *reader, MD_SPANTYPE type, int step)
{
    reader->strong += type == MD_SPAN_STRONG ? step : 0;
    reader->emphasis += type == MD_SPAN_EM ? step : 0;
    reader->code += type == MD_SPAN_CODE ? step : 0;
    reader->link += type == MD_SPAN_A ? step : 0;
    return 0;
}

static int enter_span(MD_SPANTYPE type, G_GNUC_UNUSED void *detail, void *data)
{
    return count_span(data, type, 1);
}

static int leave_span(MD_SPANTYPE type, void *detail, void *data)
{
    if (type == MD_SPAN_A) {
        const MD_ATTRIBUTE *address = &((MD_SPAN_A_DETAIL *)detail)->href;
        document_span(text_target(data), INK_FAINT, " (%.*s)", (int)address->size, address->text);
    }
    return count_span(data, type, -1);
}

static char *entity_text(const char *start, gsize size)
{
    static const char *const known[][2] = {
        { "&amp;", "&" },   { "&lt;", "<" },        { "&gt;", ">" },
        { "&quot;", "\"" }, { "&nbsp;", "\u00a0" }, { "&times;", "×" },
    };
    for (gsize i = 0; i < G_N_ELEMENTS(known); i++)
        if (strncmp(start, known[i][0], size) == 0)
            return g_strdup(known[i][1]);
    return g_strndup(start, size);
}

static int add_text(MD_TEXTTYPE type, const MD_CHAR *start, MD_SIZE size, void *data)
{
    const MarkdownReader *reader = data;
    const Ink ink = (reader->code ? INK_CODE : INK_PLAIN) | (reader->strong ? INK_BOLD : 0) |
                    (reader->emphasis ? INK_ITALIC : 0) | (reader->link ? INK_UNDERLINE : 0);
    add_span(text_target(reader), ink,
             type == MD_TEXT_SOFTBR   ? g_strdup(" ")
             : type == MD_TEXT_ENTITY ? entity_text(start, size)
                                      : g_strndup(start, size));
    return 0;
}

void document_markdown(Document *block, const char *text)
{
    static const MD_PARSER parser = {
        .flags = MD_FLAG_TABLES | MD_FLAG_NOHTML,
        .enter_block = enter_block,
        .leave_block = leave_block,
        .enter_span = enter_span,
        .leave_span = leave_span,
        .text = add_text,
    };
    /* Most prompts and options are one plain sentence, which needs no parser. */
    if (!block->blocks && g_ascii_isalpha(*text) && !strpbrk(text, "*_`[\\&<\n\r\t") &&
        !g_str_has_suffix(text, " ")) {
        add_span(block, INK_PLAIN, g_strdup(text));
        return;
    }
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(OpenBlock));
    const OpenBlock outermost = { .block = block };
    g_array_append_val(open, outermost);
    MarkdownReader reader = { .source = text, .open = open, .started = block->blocks != NULL };
    md_parse(text, (MD_SIZE)strlen(text), &parser, &reader);
}

/* ---- HTML ---- */

/* A name in a cell or a list may be written from right to left. <bdi> isolates it, so that it
 * cannot reorder what stands beside it. */
static void write_span(GString *html, const TextSpan *span, gboolean isolated)
{
    const Ink colour = span->ink & INK_COLOUR_MASK;
    const char *elements[4];
    guint count = 0;
    if (colour == INK_FAINT || colour == INK_CODE)
        elements[count++] = colour == INK_CODE ? "code" : "small";
    if (span->ink & INK_BOLD)
        elements[count++] = "b";
    if (span->ink & INK_ITALIC)
        elements[count++] = "em";
    if (isolated)
        elements[count++] = "bdi";

    g_autofree char *address = span->link ? g_uri_escape_string(span->link, "@/", TRUE) : NULL;
    g_autofree char *printable = text_printable(span->text);
    g_autofree char *escaped = g_markup_escape_text(printable, -1);
    if (address)
        g_string_append_printf(html, "<a href=\"%s\">", address);
    for (guint i = 0; i < count; i++)
        g_string_append_printf(html, "<%s>", elements[i]);
    g_string_append(html, escaped);
    while (count > 0)
        g_string_append_printf(html, "</%s>", elements[--count]);
    g_string_append(html, address ? "</a>" : "");
}

/* NULL for a block that needs no element of its own. */
static const char *element_of(const Document *block, gboolean in_titles)
{
    static const char *const headings[] = { "h1", "h2", "h3", "h4", "h5", "h6" };
    static const char *const cells[2][2] = { { "td", "td class=n" }, { "th", "th class=n" } };
    static const char *const others[] = {
        [BLOCK_LINE] = "pre",    [BLOCK_RULE] = "hr",          [BLOCK_LIST] = "ul",
        [BLOCK_ITEM] = "li",     [BLOCK_QUOTE] = "blockquote", [BLOCK_CODE] = "pre",
        [BLOCK_TABLE] = "table", [BLOCK_ROW] = "tr",           [BLOCK_STEPS] = "div",
    };
    if (block->element)
        return block->element;
    if (block->kind == BLOCK_TEXT)
        return block->spans ? "p" : NULL;
    if (block->kind == BLOCK_CELL)
        return cells[in_titles][block->align_right];
    return block->kind == BLOCK_HEADING ? headings[block->level - 1] : others[block->kind];
}

static void write_block(GString *html, const Document *block, gboolean in_titles)
{
    const char *element = element_of(block, in_titles);
    if (element)
        g_string_append_printf(html, "<%s>", element);
    const gboolean isolated = block->kind == BLOCK_ITEM ||
                              (block->kind == BLOCK_CELL && !in_titles && !block->align_right);
    for (guint i = 0; block->spans && i < block->spans->len; i++)
        write_span(html, &g_array_index(block->spans, TextSpan, i), isolated);
    for (guint i = 0; block->blocks && i < block->blocks->len; i++) {
        if (block->kind == BLOCK_STEPS && block->blocks->len > 1)
            g_string_append_printf(html, "<p><b>step %u of %u</b></p>", i + 1, block->blocks->len);
        write_block(html, block->blocks->pdata[i],
                    block->kind == BLOCK_TABLE ? i == 0 && !block->untitled
                                               : in_titles && block->kind == BLOCK_ROW);
    }
    if (element && block->kind != BLOCK_RULE)
        g_string_append_printf(html, "</%.*s>%s", (int)strcspn(element, " "), element,
                               block->kind == BLOCK_CELL || block->element ? "" : "\n");
}

char *document_html(const Document *document)
{
    GString *html = g_string_new(NULL);
    write_block(html, document, FALSE);
    return g_string_free(html, FALSE);
}
