#include "tui/widgets/markdown.h"

#include "tui/widgets/grid.h"
#include "tui/widgets/highlight.h"

#include <md4c.h>

/* A quote, list or list item that is being filled. */
typedef struct {
    Doc *doc;
    guint number; /* of an ordered list's next item; 0 for bullets */
    gboolean tight;
} Container;

typedef struct {
    GArray *containers;
    Rich *inline_text;
    Rich *cell; /* where text goes inside a table */
    GString *code;
    Grid *table;
    Ink block_ink;
    int strong, emphasis, code_span, link;
} MarkdownLayout;

static Container *container(const MarkdownLayout *layout, guint up)
{
    return &g_array_index(layout->containers, Container, layout->containers->len - 1 - up);
}

static void flush_text(MarkdownLayout *layout)
{
    doc_wrap(container(layout, 0)->doc, NULL, layout->inline_text);
    g_array_set_size(layout->inline_text, 0);
}

static void open_container(MarkdownLayout *layout, int indent, guint number, gboolean tight)
{
    const Container inner = { doc_new(container(layout, 0)->doc->width - indent), number, tight };
    g_array_append_val(layout->containers, inner);
}

static void close_container(MarkdownLayout *layout, Ink ink, const char *mark,
                            gboolean on_every_line)
{
    g_autoptr(Doc) inner = container(layout, 0)->doc;
    g_array_set_size(layout->containers, layout->containers->len - 1);
    g_autoptr(Rich) lead = rich_of(ink, mark);
    doc_nest(container(layout, 0)->doc, lead, on_every_line ? lead : NULL, inner);
}

static char *item_mark(const Container *list)
{
    return list->number ? g_strdup_printf("%u. ", list->number) : g_strdup("• ");
}

static void enter_table_part(MarkdownLayout *layout, MD_BLOCKTYPE type,
                             const MD_BLOCK_TD_DETAIL *detail)
{
    if (type == MD_BLOCK_TR)
        grid_row(layout->table, 0);
    else if (type == MD_BLOCK_TH || type == MD_BLOCK_TD)
        layout->cell = grid_cell(layout->table, detail->align == MD_ALIGN_RIGHT);
}

static int enter_block(MD_BLOCKTYPE type, void *detail, void *data)
{
    MarkdownLayout *layout = data;
    if (layout->table) {
        enter_table_part(layout, type, detail);
        return 0;
    }
    flush_text(layout);
    const Container *outer = container(layout, 0);
    if (type != MD_BLOCK_DOC && !outer->tight)
        doc_gap(outer->doc);

    if (type == MD_BLOCK_QUOTE) {
        open_container(layout, 2, 0, FALSE);
    } else if (type == MD_BLOCK_UL) {
        open_container(layout, 0, 0, ((MD_BLOCK_UL_DETAIL *)detail)->is_tight);
    } else if (type == MD_BLOCK_OL) {
        const MD_BLOCK_OL_DETAIL *list = detail;
        open_container(layout, 0, MAX(list->start, 1), list->is_tight);
    } else if (type == MD_BLOCK_LI) {
        g_autofree char *mark = item_mark(outer);
        open_container(layout, text_width(mark), 0, outer->tight);
    } else if (type == MD_BLOCK_H) {
        const guint level = ((MD_BLOCK_H_DETAIL *)detail)->level;
        layout->block_ink =
            INK_BOLD | (level <= 2 ? INK_ACCENT : INK_PLAIN) | (level == 1 ? INK_UNDERLINE : 0);
    } else if (type == MD_BLOCK_HR) {
        rich_repeat(doc_line(outer->doc), INK_FAINT, "─", outer->doc->width);
    } else if (type == MD_BLOCK_CODE) {
        layout->code = g_string_new(NULL);
    } else if (type == MD_BLOCK_TABLE) {
        layout->table = grid_new(TRUE);
    }
    return 0;
}

static int leave_block(MD_BLOCKTYPE type, void *detail, void *data)
{
    MarkdownLayout *layout = data;
    flush_text(layout);
    layout->block_ink = INK_PLAIN;
    layout->cell = NULL;
    if (type == MD_BLOCK_QUOTE) {
        close_container(layout, INK_ACCENT, "│ ", TRUE);
    } else if (type == MD_BLOCK_UL || type == MD_BLOCK_OL) {
        close_container(layout, INK_PLAIN, "", FALSE);
    } else if (type == MD_BLOCK_LI) {
        Container *list = container(layout, 1);
        g_autofree char *mark = item_mark(list);
        list->number += list->number > 0;
        close_container(layout, INK_ACCENT, mark, FALSE);
    } else if (type == MD_BLOCK_CODE) {
        const MD_ATTRIBUTE *name = &((MD_BLOCK_CODE_DETAIL *)detail)->lang;
        g_autofree char *language = g_strndup(name->size ? name->text : "", name->size);
        g_autoptr(GString) code = g_steal_pointer(&layout->code);
        markdown_code(container(layout, 0)->doc, language, code->str);
    } else if (type == MD_BLOCK_TABLE) {
        g_autoptr(Grid) table = g_steal_pointer(&layout->table);
        grid_lay_out(table, container(layout, 0)->doc);
    }
    return 0;
}

static int count_span(MarkdownLayout *layout, MD_SPANTYPE type, int step)
{
    layout->strong += type == MD_SPAN_STRONG ? step : 0;
    layout->emphasis += type == MD_SPAN_EM ? step : 0;
    layout->code_span += type == MD_SPAN_CODE ? step : 0;
    layout->link += type == MD_SPAN_A ? step : 0;
    return 0;
}

static Rich *text_target(const MarkdownLayout *layout)
{
    return layout->cell ? layout->cell : layout->inline_text;
}

static int enter_span(MD_SPANTYPE type, void *detail, void *data)
{
    (void)detail;
    return count_span(data, type, 1);
}

static int leave_span(MD_SPANTYPE type, void *detail, void *data)
{
    if (type == MD_SPAN_A) {
        const MD_ATTRIBUTE *address = &((MD_SPAN_A_DETAIL *)detail)->href;
        rich_addf(text_target(data), INK_FAINT, " (%.*s)", (int)address->size, address->text);
    }
    return count_span(data, type, -1);
}

static const char *entity_text(const char *entity)
{
    static const char *const known[][2] = {
        { "&amp;", "&" },   { "&lt;", "<" },        { "&gt;", ">" },
        { "&quot;", "\"" }, { "&nbsp;", "\u00a0" }, { "&times;", "×" },
    };
    for (gsize i = 0; i < G_N_ELEMENTS(known); i++)
        if (g_str_equal(entity, known[i][0]))
            return known[i][1];
    return entity;
}

static int add_text(MD_TEXTTYPE type, const MD_CHAR *start, MD_SIZE size, void *data)
{
    MarkdownLayout *layout = data;
    if (layout->code) {
        g_string_append_len(layout->code, start, size);
        return 0;
    }
    Ink ink = layout->block_ink | (layout->strong ? INK_BOLD : 0) |
              (layout->emphasis ? INK_ITALIC : 0) | (layout->link ? INK_UNDERLINE : 0);
    if (layout->code_span)
        ink = (ink & ~(Ink)INK_COLOUR_MASK) | INK_CODE;
    g_autofree char *text = type == MD_TEXT_SOFTBR ? g_strdup(" ") : g_strndup(start, size);
    rich_add(text_target(layout), ink, type == MD_TEXT_ENTITY ? entity_text(text) : text);
    return 0;
}

void markdown_lay_out(Doc *doc, const char *text)
{
    static const MD_PARSER parser = {
        .flags = MD_FLAG_TABLES | MD_FLAG_NOHTML,
        .enter_block = enter_block,
        .leave_block = leave_block,
        .enter_span = enter_span,
        .leave_span = leave_span,
        .text = add_text,
    };
    g_autoptr(GArray) containers = g_array_new(FALSE, FALSE, sizeof(Container));
    g_autoptr(Rich) inline_text = rich_new();
    const Container root = { .doc = doc };
    g_array_append_val(containers, root);
    MarkdownLayout layout = { .containers = containers, .inline_text = inline_text };
    md_parse(text, (MD_SIZE)strlen(text), &parser, &layout);
}

void markdown_item(Doc *doc, Ink mark_ink, const char *mark, const char *text)
{
    g_autoptr(Rich) lead = rich_of(mark_ink, mark);
    g_autoptr(Doc) inner = doc_new(doc->width - rich_width(lead));
    markdown_lay_out(inner, text);
    doc_nest(doc, lead, NULL, inner);
}

void markdown_code(Doc *doc, const char *language, const char *code)
{
    static const char *const c_like[] = { "cuda", "cu", "c", "cpp", "c++", NULL };
    g_autoptr(Doc) lines = highlight_cuda(code);
    g_autoptr(Rich) bar = rich_of(INK_FAINT, "│ "), fold = rich_of(INK_FAINT, "┊ ");
    for (int row = 0; row < doc_height(lines); row++) {
        Rich *line = doc_at(lines, row);
        for (int i = 0; i < rich_width(line) && !g_strv_contains(c_like, language); i++)
            rich_cells(line)[i].ink = INK_PLAIN;
        doc_fold(doc, bar, fold, line);
    }
}
