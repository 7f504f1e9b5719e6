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

/* Borrows the study, which is NULL for screens that have no learner's workspace. */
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

/* Passes each key to whatever takes it: the top view, that view's line editor, or one of the
 * bindings that work everywhere. */

/* An entry of the footer is tagged with this plus its index in input_bindings. */
enum { TAG_FOOTER = 1 << 21 };

void input_handle(App *app, const Key *key);

/* The Bindings that apply just now, the view's own and then the common ones. The caller owns the
 * array. */
GPtrArray *input_bindings(const View *view);
gboolean binding_is_common(const Binding *binding);

/* The keys that would reach `binding`, separated by spaces. The caller owns the result. */
char *binding_keys(const View *view, const Binding *binding);

/* Its words in the footer, or NULL. */
const char *binding_caption(const View *view, const Binding *binding);

/* Work on another thread, so that the screen never waits. A view has one job at a time. */
typedef struct {
    /* On the job's thread. It may touch only `task`, and what never changes. */
    gboolean (*work)(Job *job, gpointer task, GError **error);
    /* Back on the main thread, unless the job was cancelled. `error` is NULL if it worked. */
    void (*done)(View *view, gpointer task, const GError *error);
    GDestroyNotify free;
} JobOps;

/* Takes `task`, and cancels the view's earlier job. */
void job_start(View *view, const JobOps *ops, gpointer task, const char *title);

/* Returns at once; the thread winds down by itself. Does nothing if the view has no job. */
void job_cancel(View *view);

/* Waits for the threads of the jobs, which must all have been cancelled. */
void jobs_wait(App *app);

/* These are for `work` to call. job_progress can serve as CheckOptions.progress, with the job as
 * its data. */
const gint *job_cancel_flag(const Job *job);
void job_progress(const char *step, guint32 done, guint32 total, void *job);

/* Appends a spinner, the title, the step and a gauge. */
void job_describe(Job *job, Rich *line);

/* Boxes over the present screen: a menu, a line to type, and the frame that others share. */

/* Called with the dialog already closed. */
typedef void (*MenuChosen)(View *owner, guint choice);

/* `text` is Markdown, or NULL. It and the NULL-terminated `choices` are copied. */
View *menu_open(View *owner, const char *title, const char *text, const char *const *choices,
                MenuChosen chosen);

/* A menu opens on its first choice, unless it is given another of them. */
void menu_select(View *menu, guint choice);

/* An error keeps the dialog open, and is shown in it. */
typedef gboolean (*PromptEntered)(View *owner, const char *typed, GError **error);

void prompt_open(View *owner, const char *title, const char *text, const char *initial,
                 PromptEntered entered);

/* For a dialog's layout: fill the page of a box `width` wide, then centre the box. */
Page *dialog_begin(View *view, int width);
void dialog_place(View *view, int width, int height);
void dialog_draw(const View *view, Canvas canvas);

/* Adds the line being typed, after a prompt sign. */
void dialog_add_editor(Page *page, const LineEditor *editor, const char *placeholder);
