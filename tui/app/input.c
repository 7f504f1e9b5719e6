#include "tui/app/app.h"

#include "base/document/page.h"
#include "tui/app/view.h"

/* ---- The help dialog, which is made from a view's key table ---- */

enum { HELP_WIDTH = 92 };

typedef struct {
    View view;
    const View *subject;
} Help;

/* Adds a key to a table that has `across` of them in each row. */
static void add_key(Document *table, guint across, const char *keys, const char *help)
{
    Document *row = table->blocks ? table->blocks->pdata[table->blocks->len - 1] : NULL;
    if (!row || row->blocks->len == 2 * across)
        row = document_add(table, BLOCK_ROW);
    table->untitled = TRUE;
    document_cell(row, INK_ACCENT | INK_BOLD, "%s", keys);
    document_cell(row, INK_PLAIN, "%s", help);
}

static void list_bindings(Document *help, const View *subject, gboolean common)
{
    g_autoptr(GPtrArray) bindings = input_bindings(subject);
    Document *table = document_add(help, BLOCK_TABLE);
    for (guint i = 0; i < bindings->len; i++) {
        const Binding *binding = bindings->pdata[i];
        g_autofree char *keys = binding_keys(subject, binding);
        if (binding_is_common(binding) == common && *keys)
            add_key(table, common ? 2 : 1, keys, binding->help);
    }
}

static void help_layout(View *view, int width, int height)
{
    const View *subject = ((Help *)view)->subject;
    g_autoptr(Document) help = document_new();
    document_markdown(help, subject->ops->about ? subject->ops->about : "");
    document_gap(help);
    list_bindings(help, subject, FALSE);
    if (subject->editor) {
        document_heading(help, "While typing");
        Document *table = document_add(help, BLOCK_TABLE);
        const char *keys = NULL, *meaning = NULL;
        for (gsize i = 0; line_editor_describe(i, &keys, &meaning); i++)
            add_key(table, 2, keys, meaning);
    }
    document_heading(help, "Anywhere");
    list_bindings(help, subject, TRUE);
    document_gap(help);
    document_text(
        help, INK_FAINT,
        "^T means Ctrl-T. The mouse clicks and scrolls; hold Shift to select text with it.");
    page_add(dialog_begin(view, MIN(width, HELP_WIDTH)), help);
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

static void help_open(const View *view)
{
    Help *help = view_open(view->app, &help_ops, sizeof *help, "Help");
    help->subject = view;
}

/* ---- What a key or a click means ---- */

/* Negative, so that no view's action is one of these. */
enum {
    DO_DOWN = -100,
    DO_UP,
    DO_PAGE_DOWN,
    DO_PAGE_UP,
    DO_TOP,
    DO_BOTTOM,
    DO_CALCULATE,
    DO_HELP,
    DO_CANCEL,
    DO_BACK,
    DO_SUSPEND,
    DO_QUIT
};

static const Binding common_keys[] = {
    { "Down j", DO_DOWN, "scroll down", NULL, NULL },
    { "Up k", DO_UP, "scroll up", NULL, NULL },
    { "PgDn Space ^F ^D", DO_PAGE_DOWN, "a page down", NULL, NULL },
    { "PgUp ^B ^U", DO_PAGE_UP, "a page up", NULL, NULL },
    { "Home g", DO_TOP, "to the top", NULL, NULL },
    { "End G", DO_BOTTOM, "to the bottom", NULL, NULL },
    { "= F9", DO_CALCULATE, "the calculator", "calc", NULL },
    { "? F1", DO_HELP, "this help", "help", NULL },
    { "Esc ^C", DO_CANCEL, "stop what is running", "cancel", NULL },
    { "Esc q", DO_BACK, "go back", "back", NULL },
    { "^Z", DO_SUSPEND, "suspend; fg returns", NULL, NULL },
    { "^C Q F10", DO_QUIT, "quit; all is saved", NULL, NULL },
};

gboolean binding_is_common(const Binding *binding)
{
    return binding->action < 0;
}

static gboolean offers(const View *view, int action)
{
    switch (action) {
    case DO_HELP:
        return !view->ops->is_dialog;
    case DO_CALCULATE:
        return !view->ops->is_dialog && view->app->open_calculator;
    case DO_CANCEL:
        return view->job != NULL;
    case DO_BACK:
        return view != view->app->views->pdata[0] || !view->app->study;
    default:
        return action < 0 || !view->ops->offers || view->ops->offers(view, action);
    }
}

GPtrArray *input_bindings(const View *view)
{
    GPtrArray *bindings = g_ptr_array_new();
    for (gsize i = 0; i < view->ops->n_keys + G_N_ELEMENTS(common_keys); i++) {
        const Binding *binding =
            i < view->ops->n_keys ? &view->ops->keys[i] : &common_keys[i - view->ops->n_keys];
        if (offers(view, binding->action))
            g_ptr_array_add(bindings, (gpointer)binding);
    }
    return bindings;
}

/* Only prose holds a question mark or starts with an equals sign, so elsewhere those two stay
 * commands. */
static gboolean would_type(const View *view, const char *name)
{
    if (!view->editor || (g_utf8_strlen(name, -1) > 1 && !g_str_equal(name, "Space")))
        return FALSE;
    if (view->ops->is_dialog || view->types_prose)
        return TRUE;
    return *name != '?' && (*name != '=' || !line_editor_is_fresh(view->editor));
}

/* A view's own keys come before its editor's, and the common ones after. */
static const Binding *find_binding(const View *view, const Key *key)
{
    if (key->kind != KEY_PRESSED || would_type(view, key->name))
        return NULL;
    g_autoptr(GPtrArray) bindings = input_bindings(view);
    for (guint i = 0; i < bindings->len; i++) {
        const Binding *binding = bindings->pdata[i];
        if (key_is(key, binding->keys))
            return binding_is_common(binding) && view->editor && line_editor_binds(key) ? NULL
                                                                                        : binding;
    }
    return NULL;
}

char *binding_keys(const View *view, const Binding *binding)
{
    g_auto(GStrv) names = g_strsplit(binding->keys, " ", -1);
    GString *keys = g_string_new(NULL);
    for (char **name = names; *name; name++)
        if (find_binding(view, &(Key){ .name = *name }) == binding)
            g_string_append_printf(keys, "%s%s", keys->len ? " " : "", *name);
    return g_string_free(keys, FALSE);
}

const char *binding_caption(const View *view, const Binding *binding)
{
    if (binding->action == DO_CALCULATE && !view->editor)
        return NULL;
    if (binding->action == DO_BACK && view->ops->is_dialog)
        return "close";
    if (binding->action == DO_BACK && view == view->app->views->pdata[0])
        return "quit";
    const char *own = !binding_is_common(binding) && view->ops->caption
                          ? view->ops->caption(view, binding->action)
                          : NULL;
    return own ? own : binding->footer;
}

static void scroll(Pane *pane, int action)
{
    const int screenful = MAX(pane->area.height - 2, 1), far = G_MAXINT / 2;
    const int rows[] = { 1, -1, screenful, -screenful, -far, far };
    pane_scroll(pane, rows[action - DO_DOWN]);
}

static void perform(View *view, int action)
{
    App *app = view->app;
    if (action >= 0) {
        view->ops->update(view, action);
    } else if (action <= DO_BOTTOM) {
        scroll(&view->panes[view->focus], action);
    } else if (action == DO_CALCULATE) {
        app->open_calculator(app);
    } else if (action == DO_HELP) {
        help_open(view);
    } else if (action == DO_CANCEL) {
        job_cancel(view);
        app_notice(app, INK_WARN, "Cancelled.");
    } else if (action == DO_BACK) {
        view_close(view);
    } else if (action == DO_SUSPEND) {
        terminal_suspend();
    } else {
        app_unwind(app, 0);
    }
}

static void click(View *view, const Key *key)
{
    const Cell *cell = canvas_at(view->app->screen, key->x, key->y);
    const int tag = cell ? TAG_OF(cell->ink) : 0;
    g_autoptr(GPtrArray) bindings = input_bindings(view);
    if (tag >= TAG_FOOTER && (guint)(tag - TAG_FOOTER) < bindings->len)
        perform(view, ((const Binding *)bindings->pdata[tag - TAG_FOOTER])->action);
    else if (tag && tag < TAG_FOOTER && view->ops->click)
        view->ops->click(view, tag);
}

static void wheel(View *view, const Key *key)
{
    Pane *pane = &view->panes[view->focus];
    for (int i = 0; i < VIEW_PANES; i++)
        if (view->panes[i].page && rect_holds(view->panes[i].area, key->x, key->y - 1))
            pane = &view->panes[i];
    pane_scroll(pane, key->steps);
}

void input_handle(App *app, const Key *key)
{
    View *view = app_top(app);
    if (view->ops->intercept && view->ops->intercept(view, key))
        return;
    const Binding *binding = find_binding(view, key);
    if (binding)
        perform(view, binding->action);
    else if (key->kind == KEY_CLICKED)
        click(view, key);
    else if (key->kind == KEY_WHEELED)
        wheel(view, key);
    else if (view->editor && line_editor_key(view->editor, key) && view->ops->edited)
        view->ops->edited(view);
}
