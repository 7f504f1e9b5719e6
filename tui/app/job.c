#include "tui/app/app.h"

enum { FRAME_MS = 120, GAUGE_WIDTH = 10 };

struct Job {
    const JobOps *ops;
    gpointer task;
    App *app;
    View *view; /* NULL once cancelled */
    char *title;
    GThread *thread;
    GError *error;
    gint cancelled;
    guint ticking, frame;

    GMutex mutex; /* for these two */
    char *step;
    double fraction;
};

static void job_free(Job *job)
{
    g_ptr_array_remove(job->app->jobs, job);
    job->ops->free(job->task);
    g_clear_error(&job->error);
    g_mutex_clear(&job->mutex);
    g_free(job->step);
    g_free(job->title);
    g_free(job);
}

static void detach(Job *job)
{
    g_clear_handle_id(&job->ticking, g_source_remove);
    job->view->job = NULL;
    job->view = NULL;
}

static gboolean on_finished(gpointer data)
{
    Job *job = data;
    View *view = job->view;
    g_thread_join(job->thread);
    if (view) {
        detach(job);
        job->ops->done(view, job->task, job->error);
        app_settle(job->app);
    }
    job_free(job);
    return G_SOURCE_REMOVE;
}

static gpointer run(gpointer data)
{
    Job *job = data;
    job->ops->work(job, job->task, &job->error);
    g_idle_add_full(G_PRIORITY_DEFAULT, on_finished, job, NULL);
    return NULL;
}

static gboolean on_tick(gpointer data)
{
    Job *job = data;
    job->frame++;
    app_settle(job->app);
    return G_SOURCE_CONTINUE;
}

void job_start(View *view, const JobOps *ops, gpointer task, const char *title)
{
    job_cancel(view);
    Job *job = g_new(Job, 1);
    *job = (Job){ .ops = ops, .task = task, .app = view->app, .view = view, .fraction = -1 };
    job->title = g_strdup(title);
    job->ticking = g_timeout_add(FRAME_MS, on_tick, job);
    g_mutex_init(&job->mutex);
    view->job = job;
    g_ptr_array_add(view->app->jobs, job);
    job->thread = g_thread_new("job", run, job);
}

void job_cancel(View *view)
{
    if (!view->job)
        return;
    g_atomic_int_set(&view->job->cancelled, 1);
    detach(view->job);
}

void jobs_wait(App *app)
{
    while (app->jobs->len)
        g_main_context_iteration(NULL, TRUE);
}

const gint *job_cancel_flag(const Job *job)
{
    return &job->cancelled;
}

void job_progress(const char *step, guint32 done, guint32 total, void *job)
{
    Job *self = job;
    g_mutex_lock(&self->mutex);
    g_free(self->step);
    self->step = g_strdup(step);
    self->fraction = total ? (double)done / total : -1;
    g_mutex_unlock(&self->mutex);
}

void job_describe(Job *job, Rich *line)
{
    rich_addf(line, INK_ACCENT | INK_BOLD, "%c %s", "|/-\\"[job->frame % 4], job -> title);
    g_mutex_lock(&job->mutex);
    if (job->fraction >= 0) {
        rich_add(line, INK_PLAIN, " ");
        rich_bar(line, INK_ACCENT, job->fraction, GAUGE_WIDTH);
    }
    if (job->step)
        rich_addf(line, INK_PLAIN, " %s", job->step);
    g_mutex_unlock(&job->mutex);
}
