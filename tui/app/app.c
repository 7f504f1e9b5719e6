#include "tui/app/app.h"

#include <glib-unix.h>
#include <glib.h>
#include <signal.h>
#include <sys/inotify.h>

/* ---- Views ---- */

enum { READING_WIDTH = 100 };

gpointer view_open(App *app, const ViewOps *ops, gsize size, const char *title)
{
    View *view = g_malloc0(size);
    view->ops = ops;
    view->app = app;
    view->title = g_strdup(title);
    g_ptr_array_add(app->views, view);
    return view;
}

void view_close(View *view)
{
    view->closed = TRUE;
    job_cancel(view);
}

void view_set_title(View *view, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_free(view->title);
    view->title = g_strdup_vprintf(format, args);
    va_end(args);
}

static void view_refresh(View *view)
{
    if (view->ops->refresh)
        view->ops->refresh(view);
}

static void view_free(View *view)
{
    job_cancel(view);
    if (view->ops->clear)
        view->ops->clear(view);
    for (int i = 0; i < VIEW_PANES; i++)
        pane_clear(&view->panes[i]);
    g_free(view->title);
    g_free(view);
}

Rect reading_area(int width, int height)
{
    const int column = MIN(width - 1, READING_WIDTH);
    return (Rect){ (width - column + 1) / 2, 0, column, height };
}

/* ---- Drawing the screen: the header, the views, a notice and the footer ---- */

enum { LEAST_WIDTH = 40, LEAST_HEIGHT = 12, NOTICE_ROWS = 5 };

static void draw_header(const App *app, const View *view, Canvas screen)
{
    const Ink bar = INK_ACCENT | INK_REVERSE;
    const char *student = app->study ? workspace_student(study_workspace(app->study)) : NULL;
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
    const int room = row.width - rich_width(right) + 1; /* the last space need not be shown */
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

/* Draws views[0], which is a screen, and then the dialogs over it. */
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

static void chrome_draw(const App *app, Canvas screen)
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

/* ---- Noticing when another program writes in the workspace or its labs folder ---- */

typedef struct Watch Watch;

enum { QUIET_MS = 40 };

struct Watch {
    int descriptor;
    char *folders[2];
    guint reading, waiting; /* GLib source ids */
    void (*changed)(gpointer data);
    gpointer data;
};

static gboolean on_quiet(gpointer data)
{
    Watch *watch = data;
    watch->waiting = 0;
    watch->changed(watch->data);
    return G_SOURCE_REMOVE;
}

static gboolean on_events(gint descriptor, GIOCondition condition, gpointer data)
{
    (void)condition;
    Watch *watch = data;
    char events[4096];
    while (read(descriptor, events, sizeof events) > 0)
        continue;
    g_clear_handle_id(&watch->waiting, g_source_remove);
    watch->waiting = g_timeout_add(QUIET_MS, on_quiet, watch);
    return G_SOURCE_CONTINUE;
}

/* Calls `changed` from the main loop, once a burst of writes is over. Where the system has no
 * watches to spare, it is never called. */
static Watch *watch_new(const char *workspace, void (*changed)(gpointer data), gpointer data)
{
    Watch *watch = g_new(Watch, 1);
    *watch = (Watch){
        .descriptor = inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
        .folders = { g_strdup(workspace), g_build_filename(workspace, "labs", NULL) },
        .changed = changed,
        .data = data,
    };
    if (watch->descriptor >= 0)
        watch->reading = g_unix_fd_add(watch->descriptor, G_IO_IN, on_events, watch);
    return watch;
}

static void watch_free(Watch *watch)
{
    g_clear_handle_id(&watch->reading, g_source_remove);
    g_clear_handle_id(&watch->waiting, g_source_remove);
    if (watch->descriptor >= 0)
        close(watch->descriptor);
    for (gsize i = 0; i < G_N_ELEMENTS(watch->folders); i++)
        g_free(watch->folders[i]);
    g_free(watch);
}

/* Picks up the folders that did not exist before. */
static void watch_renew(const Watch *watch)
{
    for (gsize i = 0; i < G_N_ELEMENTS(watch->folders); i++)
        inotify_add_watch(watch->descriptor, watch->folders[i],
                          IN_CLOSE_WRITE | IN_MOVED_TO | IN_MOVED_FROM | IN_DELETE);
}

/* ---- The event loop ---- */

/* Notes are written once the keys pause, so that the disk never holds up a key. */
enum { NOTES_DELAY_MS = 400 };

struct EventLoop {
    GMainLoop *main;
    Terminal *terminal;
    Watch *watch;
    guint drawing, saving; /* GLib source ids; 0 unless one is pending */
    const View *last_top;
};

App *app_new(Study *study)
{
    App *app = g_new0(App, 1);
    app->study = study;
    app->views = g_ptr_array_new_with_free_func((GDestroyNotify)view_free);
    app->jobs = g_ptr_array_new();
    app->answer_line = line_editor_new();
    app->scratch_line = line_editor_new();
    app->scratch_tape = g_ptr_array_new_with_free_func(g_free);
    app->loop = g_new0(EventLoop, 1);
    return app;
}

void app_free(App *app)
{
    g_ptr_array_unref(app->views);
    jobs_wait(app);
    g_ptr_array_unref(app->jobs);
    line_editor_free(app->answer_line);
    line_editor_free(app->scratch_line);
    g_ptr_array_unref(app->scratch_tape);
    canvas_clear(&app->screen);
    g_free(app->notice);
    g_free(app->loop);
    g_free(app);
}

View *app_top(const App *app)
{
    for (guint i = app->views->len; i > 0; i--) {
        View *view = app->views->pdata[i - 1];
        if (!view->closed)
            return view;
    }
    return NULL;
}

void app_unwind(App *app, guint keep)
{
    for (guint i = keep; i < app->views->len; i++)
        view_close(app->views->pdata[i]);
}

void app_notice(App *app, Ink ink, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_free(app->notice);
    app->notice = g_strdup_vprintf(format, args);
    app->notice_ink = ink;
    va_end(args);
}

void app_fail(App *app, const GError *error)
{
    app_notice(app, INK_BAD, "✗ %s", error->message);
}

static gboolean on_draw(gpointer data)
{
    App *app = data;
    app->loop->drawing = 0;
    canvas_clear(&app->screen);
    app->screen = terminal_canvas();
    chrome_draw(app, app->screen);
    terminal_show(app->loop->terminal, app->screen);
    if (app->loop->watch)
        watch_renew(app->loop->watch);
    return G_SOURCE_REMOVE;
}

static gboolean on_save(gpointer data)
{
    App *app = data;
    g_autoptr(GError) error = NULL;
    app->loop->saving = 0;
    if (!study_save_notes(app->study, &error) && !app->notice) {
        app_fail(app, error);
        app_settle(app);
    }
    return G_SOURCE_REMOVE;
}

/* Refreshes the top view and, if that is a dialog, the views that can be seen around it. */
static void refresh_shown(const App *app)
{
    for (guint i = app->views->len; i > 0; i--) {
        View *view = app->views->pdata[i - 1];
        if (view->closed)
            continue;
        view_refresh(view);
        if (!view->ops->is_dialog)
            return;
    }
}

void app_settle(App *app)
{
    EventLoop *loop = app->loop;
    const gboolean top_changed = app_top(app) != loop->last_top;
    for (guint i = app->views->len; i > 0; i--)
        if (((View *)app->views->pdata[i - 1])->closed)
            g_ptr_array_remove_index(app->views, i - 1);
    if (top_changed)
        refresh_shown(app);
    loop->last_top = app_top(app);

    if (!app->views->len) {
        g_clear_handle_id(&loop->drawing, g_source_remove);
        g_main_loop_quit(loop->main);
        return;
    }
    if (!loop->drawing)
        loop->drawing = g_idle_add_full(G_PRIORITY_DEFAULT, on_draw, app, NULL);
    if (!loop->saving && app->study && study_has_unsaved_notes(app->study))
        loop->saving = g_timeout_add(NOTES_DELAY_MS, on_save, app);
}

static gboolean on_stop(gpointer data)
{
    app_unwind(data, 0);
    app_settle(data);
    return G_SOURCE_CONTINUE;
}

static gboolean on_resize(gpointer data)
{
    app_settle(data);
    return G_SOURCE_CONTINUE;
}

static gboolean on_input(gint descriptor, GIOCondition condition, gpointer data)
{
    (void)descriptor;
    App *app = data;
    if (condition & (G_IO_HUP | G_IO_ERR | G_IO_NVAL))
        return on_stop(app);
    Key key;
    while (app_top(app) && terminal_read(app->loop->terminal, &key)) {
        g_clear_pointer(&app->notice, g_free);
        input_handle(app, &key);
        app_settle(app);
    }
    return G_SOURCE_CONTINUE;
}

static void on_files_changed(gpointer data)
{
    App *app = data;
    g_autoptr(GError) error = NULL;
    const Variant before = study_variant(app->study);
    if (!study_reload(app->study, &error))
        app_fail(app, error);
    if (study_variant(app->study) != before) {
        app_unwind(app, 1);
        app_notice(app, INK_WARN,
                   "The student id was changed in another window, and the "
                   "questions' numbers with it.");
    }
    refresh_shown(app);
    app_settle(app);
}

gboolean app_run(App *app, GError **error)
{
    EventLoop *loop = app->loop;
    /* Set before curses starts, which then leaves these signals alone. */
    const guint sources[] = {
        g_unix_signal_add(SIGINT, on_stop, app),
        g_unix_signal_add(SIGTERM, on_stop, app),
        g_unix_signal_add(SIGHUP, on_stop, app),
        g_unix_signal_add(SIGWINCH, on_resize, app),
        g_unix_fd_add(STDIN_FILENO, G_IO_IN | G_IO_HUP | G_IO_ERR, on_input, app),
    };
    loop->terminal = terminal_open(error);
    if (loop->terminal) {
        loop->main = g_main_loop_new(NULL, FALSE);
        if (app->study)
            loop->watch =
                watch_new(workspace_folder(study_workspace(app->study)), on_files_changed, app);
        app_settle(app);
        g_main_loop_run(loop->main);
        g_clear_handle_id(&loop->saving, g_source_remove);
        g_clear_pointer(&loop->watch, watch_free);
        g_main_loop_unref(loop->main);
        terminal_close(loop->terminal);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(sources); i++)
        g_source_remove(sources[i]);
    return loop->terminal && (!app->study || study_save_notes(app->study, error));
}
