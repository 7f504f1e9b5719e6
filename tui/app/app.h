/* The running tutor: a stack of views, and the event loop that passes them keys and draws them. */
#pragma once

#include "grader/study/study.h"
#include "tui/app/view.h"
#include "tui/term/terminal.h"

typedef struct EventLoop EventLoop;

struct App {
    Study *study;
    GPtrArray *views;        /* the first is the course map */
    GPtrArray *jobs;         /* every job whose thread still runs, even if it was cancelled */
    LineEditor *answer_line; /* these keep their history from view to view */
    LineEditor *scratch_line;
    GPtrArray *scratch_tape; /* the calculator's past lines, each followed by its result */
    void (*open_calculator)(App *app);

    char *notice; /* above the footer, until the next key; or NULL */
    Ink notice_ink;
    Canvas screen;   /* as last shown */
    EventLoop *loop; /* private */
};

/* Borrows the study. */
App *app_new(Study *study);
void app_free(App *app);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(App, app_free)

/* Takes over the terminal until the last view is closed or a signal ends the program. */
gboolean app_run(App *app, GError **error);

/* The topmost view that is open, or NULL. */
View *app_top(const App *app);

/* Closes all but the lowest `keep` views; 0 quits. */
void app_unwind(App *app, guint keep);

/* Call at the end of every event: frees the closed views, and has the screen drawn again. */
void app_settle(App *app);

void app_notice(App *app, Ink ink, const char *format, ...) G_GNUC_PRINTF(3, 4);
void app_fail(App *app, const GError *error);
