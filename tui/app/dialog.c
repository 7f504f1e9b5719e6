#include "tui/app/app.h"

#include "base/document/page.h"

enum { DIALOG_WIDTH = 70, BORDER = 2 };
enum { DO_ACCEPT, DO_NEXT, DO_PREVIOUS };

Page *dialog_begin(View *view, int width)
{
    return pane_begin(&view->panes[0], (Rect){ 0, 0, width - BORDER - 1, 0 });
}

void dialog_place(View *view, int width, int height)
{
    Rect *area = &view->panes[0].area;
    area->height = MIN(page_height(view->panes[0].page), height - 2);
    area->x = (width - area->width - BORDER - 1) / 2 + BORDER;
    area->y = (height - area->height) / 2;
}

void dialog_draw(const View *view, Canvas canvas)
{
    const Rect inner = view->panes[0].area;
    canvas_box(canvas,
               (Rect){ inner.x - BORDER, inner.y - 1, inner.width + BORDER + 1, inner.height + 2 },
               view->title);
}

void dialog_add_editor(Page *page, const LineEditor *editor, const char *placeholder)
{
    Rich *line = page_line(page);
    rich_add(line, INK_ACCENT | INK_BOLD, "› ");
    line_editor_show(editor, line, page->width - rich_width(line), placeholder);
}

typedef struct {
    View view;
    View *owner;
    char *text;
    GStrv choices;
    guint selected;
    MenuChosen chosen;
} Menu;

static void menu_update(View *view, int action)
{
    Menu *menu = (Menu *)view;
    const guint count = g_strv_length(menu->choices);
    if (action == DO_ACCEPT) {
        view_close(view);
        menu->chosen(menu->owner, menu->selected);
    } else {
        menu->selected = (menu->selected + (action == DO_NEXT ? 1 : count - 1)) % count;
    }
}

static void menu_click(View *view, int tag)
{
    Menu *menu = (Menu *)view;
    menu->selected = MIN((guint)tag, g_strv_length(menu->choices)) - 1;
    menu_update(view, DO_ACCEPT);
}

static void menu_layout(View *view, int width, int height)
{
    const Menu *menu = (Menu *)view;
    Page *page = dialog_begin(view, MIN(width, DIALOG_WIDTH));
    if (menu->text)
        page_markdown(page, menu->text);
    page_gap(page);
    const int first = page_height(page);
    for (guint i = 0; menu->choices[i]; i++) {
        Rich *line = page_line(page);
        rich_addf(line, INK_PLAIN, "%s %s", i == menu->selected ? "▸" : " ", menu->choices[i]);
        rich_fit(line, page->width);
        rich_mark(line, 0, INK_TAG(i + 1) | (i == menu->selected ? INK_REVERSE : 0));
    }
    dialog_place(view, width, height);
    pane_reveal(&view->panes[0], menu->selected ? first + (int)menu->selected : 0,
                first + (int)menu->selected);
}

static void menu_clear(View *view)
{
    g_free(((Menu *)view)->text);
    g_strfreev(((Menu *)view)->choices);
}

static const Binding menu_keys[] = {
    { "Down j Tab", DO_NEXT, "the next choice", "move", "↑↓" },
    { "Up k Shift-Tab", DO_PREVIOUS, "the one before", NULL, NULL },
    { "Enter", DO_ACCEPT, "choose it", "choose", NULL },
};

static const ViewOps menu_ops = {
    VIEW_KEYS(menu_keys),  .is_dialog = TRUE,   .update = menu_update, .click = menu_click,
    .layout = menu_layout, .draw = dialog_draw, .clear = menu_clear,
};

View *menu_open(View *owner, const char *title, const char *text, const char *const *choices,
                MenuChosen chosen)
{
    Menu *menu = view_open(owner->app, &menu_ops, sizeof *menu, title);
    menu->owner = owner;
    menu->text = g_strdup(text);
    menu->choices = g_strdupv((char **)choices);
    menu->chosen = chosen;
    return &menu->view;
}

void menu_select(View *menu, guint choice)
{
    ((Menu *)menu)->selected = choice;
}

typedef struct {
    View view;
    View *owner;
    char *text;
    GError *error;
    PromptEntered entered;
} Prompt;

static void prompt_update(View *view, int action)
{
    (void)action;
    Prompt *prompt = (Prompt *)view;
    g_clear_error(&prompt->error);
    if (prompt->entered(prompt->owner, line_editor_text(view->editor), &prompt->error))
        view_close(view);
}

static void prompt_layout(View *view, int width, int height)
{
    const Prompt *prompt = (Prompt *)view;
    Page *page = dialog_begin(view, MIN(width, DIALOG_WIDTH));
    page_markdown(page, prompt->text);
    page_gap(page);
    dialog_add_editor(page, view->editor, NULL);
    if (prompt->error)
        page_item(page, INK_BAD, "✗ ", INK_BAD, "%s", prompt->error->message);
    dialog_place(view, width, height);
    pane_scroll(&view->panes[0], page_height(page));
}

static void prompt_clear(View *view)
{
    line_editor_free(view->editor);
    g_free(((Prompt *)view)->text);
    g_clear_error(&((Prompt *)view)->error);
}

static const Binding prompt_keys[] = { { "Enter", DO_ACCEPT, "go on", "go on", NULL } };

static const ViewOps prompt_ops = {
    VIEW_KEYS(prompt_keys),  .is_dialog = TRUE,   .update = prompt_update,
    .layout = prompt_layout, .draw = dialog_draw, .clear = prompt_clear,
};

void prompt_open(View *owner, const char *title, const char *text, const char *initial,
                 PromptEntered entered)
{
    Prompt *prompt = view_open(owner->app, &prompt_ops, sizeof *prompt, title);
    prompt->owner = owner;
    prompt->text = g_strdup(text);
    prompt->entered = entered;
    prompt->view.editor = line_editor_new();
    line_editor_offer(prompt->view.editor, initial ? initial : "");
}
