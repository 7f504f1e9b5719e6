#include "tui/app/help.h"

#include "base/document/grid.h"
#include "base/document/page.h"
#include "tui/app/dialog.h"
#include "tui/app/input.h"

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

static void list_bindings(Page *page, const View *subject, gboolean common)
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
    grid_lay_out(table, page);
}

static void list_editing_keys(Page *page)
{
    g_autoptr(Grid) table = grid_new(FALSE);
    const char *keys = NULL, *help = NULL;
    for (gsize i = 0; line_editor_describe(i, &keys, &help); i++) {
        if (i % 2 == 0)
            grid_row(table, 0);
        add_key(table, keys, help);
    }
    page_heading(page, "While typing");
    grid_lay_out(table, page);
}

static void help_layout(View *view, int width, int height)
{
    const View *subject = ((Help *)view)->subject;
    Page *page = dialog_begin(view, MIN(width, HELP_WIDTH));
    if (subject->ops->about)
        page_markdown(page, subject->ops->about);
    page_gap(page);
    list_bindings(page, subject, FALSE);
    if (subject->editor)
        list_editing_keys(page);
    page_heading(page, "Anywhere");
    list_bindings(page, subject, TRUE);
    page_gap(page);
    page_text(page, INK_FAINT,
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
