#include "tui/app/help.h"

#include "tui/app/dialog.h"
#include "tui/app/input.h"
#include "tui/widgets/grid.h"
#include "tui/widgets/markdown.h"

enum { HELP_WIDTH = 92 };

typedef struct {
    View view;
    const View *subject;
} Help;

static void add_key(Grid *table, const char *keys, const char *help)
{
    rich_add(grid_cell(table, FALSE), INK_ACCENT | INK_BOLD, keys);
    rich_add(grid_cell(table, FALSE), INK_PLAIN, help);
}

static void list_bindings(Doc *doc, const View *subject, gboolean common)
{
    g_autoptr(GPtrArray) bindings = input_bindings(subject);
    g_autoptr(Grid) table = grid_new(FALSE);
    for (guint i = 0, listed = 0; i < bindings->len; i++) {
        const Binding *binding = bindings->pdata[i];
        g_autofree char *keys = binding_keys(subject, binding);
        if (binding_is_common(binding) != common || !*keys)
            continue;
        if (!common || listed++ % 2 == 0)
            grid_row(table, 0);
        add_key(table, keys, binding->help);
    }
    grid_lay_out(table, doc);
}

static void list_editing_keys(Doc *doc)
{
    g_autoptr(Grid) table = grid_new(FALSE);
    const char *keys = NULL, *help = NULL;
    for (gsize i = 0; line_editor_describe(i, &keys, &help); i++) {
        if (i % 2 == 0)
            grid_row(table, 0);
        add_key(table, keys, help);
    }
    doc_heading(doc, "While typing");
    grid_lay_out(table, doc);
}

static void help_layout(View *view, int width, int height)
{
    const View *subject = ((Help *)view)->subject;
    Doc *doc = dialog_begin(view, MIN(width, HELP_WIDTH));
    if (subject->ops->about)
        markdown_lay_out(doc, subject->ops->about);
    doc_gap(doc);
    list_bindings(doc, subject, FALSE);
    if (subject->editor)
        list_editing_keys(doc);
    doc_heading(doc, "Anywhere");
    list_bindings(doc, subject, TRUE);
    doc_gap(doc);
    doc_text(doc, INK_FAINT,
             "^T means Ctrl-T. The mouse clicks and scrolls; hold Shift to "
             "select text with it.");
    dialog_place(view, width, height);
}

static void help_update(View *view, int action)
{
    (void)action;
    view_close(view);
}

static const Binding help_keys[] = { { "Enter ? F1", 0, "close", NULL, NULL } };

static const ViewOps help_ops = {
    VIEW_KEYS(help_keys),  .is_dialog = TRUE,   .update = help_update,
    .layout = help_layout, .draw = dialog_draw,
};

void help_open(const View *view)
{
    Help *help = view_open(view->app, &help_ops, sizeof *help, "Help");
    help->subject = view;
}
