#include "tui/app/watch.h"

#include <glib-unix.h>
#include <sys/inotify.h>

enum { QUIET_MS = 40 };

struct Watch {
    int descriptor;
    char *folders[2];
    guint reading, waiting; /* sources */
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

Watch *watch_new(const char *workspace, void (*changed)(gpointer data), gpointer data)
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

void watch_free(Watch *watch)
{
    g_clear_handle_id(&watch->reading, g_source_remove);
    g_clear_handle_id(&watch->waiting, g_source_remove);
    if (watch->descriptor >= 0)
        close(watch->descriptor);
    for (gsize i = 0; i < G_N_ELEMENTS(watch->folders); i++)
        g_free(watch->folders[i]);
    g_free(watch);
}

void watch_renew(const Watch *watch)
{
    for (gsize i = 0; i < G_N_ELEMENTS(watch->folders); i++)
        inotify_add_watch(watch->descriptor, watch->folders[i],
                          IN_CLOSE_WRITE | IN_MOVED_TO | IN_MOVED_FROM | IN_DELETE);
}
