#include "tui/app/app.h"

#include "tui/app/chrome.h"
#include "tui/app/input.h"
#include "tui/app/job.h"
#include "tui/app/watch.h"

#include <glib-unix.h>
#include <signal.h>

/* Notes are written once the keys pause, so that the disk never holds up a key. */
enum { NOTES_DELAY_MS = 400 };

struct EventLoop {
    GMainLoop *main;
    Terminal *terminal;
    Watch *watch;
    guint drawing, saving; /* sources, while pending */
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

/* The top view, and those that show around it if it is a dialog. */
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
    if (!loop->saving && study_has_unsaved_notes(app->study))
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
        loop->watch =
            watch_new(workspace_folder(study_workspace(app->study)), on_files_changed, app);
        app_settle(app);
        g_main_loop_run(loop->main);
        g_clear_handle_id(&loop->saving, g_source_remove);
        watch_free(loop->watch);
        g_main_loop_unref(loop->main);
        terminal_close(loop->terminal);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(sources); i++)
        g_source_remove(sources[i]);
    return loop->terminal && study_save_notes(app->study, error);
}
