/* The scratch calculator. */
#include "expr/typed.h"
#include "tui/app/app.h"
#include "tui/screens/screens.h"

enum { CALCULATOR_WIDTH = 100, ROWS_PER_SUM = 8 };
enum { DO_CALCULATE, DO_USE };

typedef struct {
    View view;
    View *beneath;
} Calculator;

/* The last result without its rounded form or second reading, so that it can be parsed again.
 * NULL if there is none yet. */
static char *last_result(const App *app)
{
    const GPtrArray *tape = app->scratch_tape;
    if (!tape->len)
        return NULL;
    const char *result = tape->pdata[tape->len - 1];
    const char *rounded = strstr(result, " ("), *second = strstr(result, ", or");
    const char *end = rounded && (!second || rounded < second) ? rounded : second;
    return end ? g_strndup(result, (gsize)(end - result)) : g_strdup(result);
}

/* A line that starts with an operator goes on from the last result. */
static char *calculate(const View *view, GError **error)
{
    const char *typed = line_editor_text(view->editor);
    g_autofree char *last = last_result(view->app);
    g_autofree char *sum = last && *typed && strchr("*/^+", *typed)
                               ? g_strdup_printf("(%s) %s", last, typed)
                               : g_strdup(typed);
    return typed_calculate(sum, error);
}

static void calculator_update(View *view, int action)
{
    const char *typed = line_editor_text(view->editor);
    char *result = *typed ? calculate(view, NULL) : NULL;
    if (result) {
        g_ptr_array_add(view->app->scratch_tape, g_strdup(typed));
        g_ptr_array_add(view->app->scratch_tape, result);
        line_editor_remember(view->editor, typed);
        line_editor_set(view->editor, "");
    }
    g_autofree char *last = last_result(view->app);
    if (action == DO_USE && !*line_editor_text(view->editor) && last) {
        View *beneath = ((Calculator *)view)->beneath;
        line_editor_key(beneath->editor, &(Key){ KEY_PASTED, .text = last });
        if (beneath->ops->edited)
            beneath->ops->edited(beneath);
        view_close(view);
    }
}

static gboolean calculator_offers(const View *view, int action)
{
    return action != DO_USE || ((const Calculator *)view)->beneath->editor;
}

static void calculator_layout(View *view, int width, int height)
{
    const GPtrArray *tape = view->app->scratch_tape;
    Page *page = dialog_begin(view, MIN(width, CALCULATOR_WIDTH));
    for (guint i = tape->len - MIN(tape->len, 2 * (guint)(height / ROWS_PER_SUM)); i < tape->len;
         i += 2) {
        g_autoptr(Rich) sum = rich_of(INK_PLAIN, tape->pdata[i]);
        rich_addf(sum, INK_BOLD, " = %s", (const char *)tape->pdata[i + 1]);
        page_wrap(page, sum);
    }
    dialog_add_editor(page, view->editor,
                      tape->len ? "another sum, or go on: * 2" : "60 TFLOP/s / 3 TB/s");
    g_autoptr(GError) error = NULL;
    g_autofree char *result = *line_editor_text(view->editor) ? calculate(view, &error) : NULL;
    if (result)
        page_item(page, INK_FAINT, "= ", INK_GOOD | INK_BOLD, "%s", result);
    else
        page_item(page, INK_FAINT, "  ", INK_FAINT, "%s", error ? error->message : "");

    dialog_place(view, width, height);
    Rect *area = &view->panes[0].area;
    area->y = height - area->height - 1;
    pane_scroll(&view->panes[0], page_height(page));
}

static const Binding calculator_keys[] = {
    { "Enter", DO_CALCULATE, "keep the result", "keep", NULL },
    { "Tab", DO_USE, "put the result on the answer line", "use as answer", NULL },
};

static const ViewOps calculator_ops = {
    VIEW_KEYS(calculator_keys),  .is_dialog = TRUE,           .is_docked = TRUE,
    .update = calculator_update, .offers = calculator_offers, .layout = calculator_layout,
    .draw = dialog_draw,
};

void calculator_open(App *app)
{
    View *beneath = app_top(app);
    Calculator *calculator = view_open(app, &calculator_ops, sizeof *calculator, "Calculator");
    calculator->beneath = beneath;
    calculator->view.editor = app->scratch_line;
}
