#include "tui/app/chrome.h"

#include "tui/app/app.h"
#include "tui/app/input.h"
#include "tui/app/job.h"

enum { LEAST_WIDTH = 40, LEAST_HEIGHT = 12, NOTICE_ROWS = 5 };

static void draw_header(const App *app, const View *view, Canvas screen)
{
    const Ink bar = INK_ACCENT | INK_REVERSE;
    const char *student = workspace_student(study_workspace(app->study));
    g_autoptr(Rich) left = rich_of(bar | INK_BOLD, " warptutor "), right = rich_new();
    rich_addf(left, bar, "› %s", view->title);
    if (student)
        rich_addf(right, bar, " %s ", student);
    rich_fit(right, MIN(rich_width(right), screen.width / 4));
    rich_fit(left, MIN(rich_width(left), screen.width - rich_width(right)));
    canvas_fill(screen, (Rect){ 0, 0, screen.width, 1 }, bar, " ");
    canvas_rich(screen, 0, 0, left);
    canvas_rich(screen, screen.width - rich_width(right), 0, right);
}

/* Arrows cannot be drawn in ASCII, so there the vi keys stand for them. */
static const char *drawable(const char *shown)
{
    if (!rich_is_ascii() || g_str_is_ascii(shown))
        return shown;
    return g_str_equal(shown, "↑↓") ? "j/k" : "h/l";
}

/* Empty if the binding is not for the footer. */
static Rich *footer_entry(const View *view, const Binding *binding, guint place)
{
    Rich *entry = rich_new();
    const char *caption = binding_caption(view, binding);
    g_autofree char *keys = caption ? binding_keys(view, binding) : NULL;
    if (!keys || !*keys)
        return entry;
    keys[strcspn(keys, " ")] = '\0';
    rich_addf(entry, INK_ACCENT | INK_BOLD, " %s",
              binding->shown ? drawable(binding->shown) : keys);
    rich_addf(entry, INK_PLAIN, " %s ", caption);
    rich_mark(entry, 0, INK_TAG(TAG_FOOTER + place));
    return entry;
}

/* The common keys stay at the right; the view's own fill what is left, in their order. */
static void draw_footer(const View *view, Canvas row)
{
    g_autoptr(GPtrArray) bindings = input_bindings(view);
    g_autoptr(Rich) left = rich_new(), right = rich_new();
    for (guint i = 0; i < bindings->len; i++)
        if (binding_is_common(bindings->pdata[i])) {
            g_autoptr(Rich) entry = footer_entry(view, bindings->pdata[i], i);
            rich_append(right, entry);
        }
    const int room = row.width - rich_width(right) + 1; /* its last space may fall off */
    if (view->job) {
        rich_add(left, INK_PLAIN, " ");
        job_describe(view->job, left);
        rich_fit(left, room + 1);
    }
    for (guint i = 0; i < bindings->len && !binding_is_common(bindings->pdata[i]); i++) {
        g_autoptr(Rich) entry = footer_entry(view, bindings->pdata[i], i);
        if (rich_width(left) + rich_width(entry) > room + 1)
            break;
        rich_append(left, entry);
    }
    canvas_rich(row, 0, 0, left);
    canvas_rich(row, room, 0, right);
}

/* Returns the rows that it took from the bottom of `body`. */
static int draw_notice(const App *app, Canvas body)
{
    if (!app->notice)
        return 0;
    g_autoptr(Page) page = page_new(body.width - 2);
    page_text(page, app->notice_ink | INK_BOLD, "%s", app->notice);
    const int rows = MIN(page_height(page), NOTICE_ROWS);
    for (int i = 0; i < rows; i++)
        canvas_rich(body, 1, body.height - rows + i, page_at(page, i));
    return rows;
}

static void draw_view(View *view, Canvas body)
{
    view->ops->layout(view, body.width, body.height);
    if (view->ops->draw)
        view->ops->draw(view, body);
    for (int i = 0; i < VIEW_PANES; i++)
        pane_draw(&view->panes[i], body);
}

/* A screen, and the dialogs over it. */
static void draw_views(View *const *views, guint count, Canvas body)
{
    View *top = views[count - 1];
    Canvas room = body;
    if (top->ops->is_docked) {
        top->ops->layout(top, body.width, body.height);
        room.height = MAX(top->panes[0].area.y - 1, body.height / 2);
    }
    draw_view(views[0], room);
    for (guint i = 1; i < count; i++) {
        canvas_mute(body, !views[i]->ops->is_docked);
        draw_view(views[i], body);
    }
}

void chrome_draw(const App *app, Canvas screen)
{
    if (screen.width < LEAST_WIDTH || screen.height < LEAST_HEIGHT) {
        canvas_text(screen, 0, 0, INK_BOLD, "The window is too small.");
        canvas_text(screen, 0, 1, INK_PLAIN, "It needs %dx%d; 80x24 is better.", LEAST_WIDTH,
                    LEAST_HEIGHT);
        return;
    }
    View *const *views = (View *const *)app->views->pdata;
    guint base = app->views->len - 1;
    while (base > 0 && views[base]->ops->is_dialog)
        base--;

    Canvas body = canvas_part(screen, (Rect){ 0, 1, screen.width, screen.height - 2 });
    body.height -= draw_notice(app, body);
    draw_header(app, views[base], screen);
    draw_views(views + base, app->views->len - base, body);
    draw_footer(app_top(app), canvas_part(screen, (Rect){ 0, screen.height - 1, screen.width, 1 }));
}
