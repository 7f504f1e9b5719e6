/* Work on another thread, so that the screen never waits. A view has one job at a time. */
#pragma once

#include "tui/app/view.h"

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
