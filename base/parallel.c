#include "base/parallel.h"

typedef struct {
    guint count;
    LoopBody body;
    gpointer data;
    const char *step;
    ProgressReport report;

    GMutex mutex; /* guards what follows */
    guint next, done, threads;
    GError *error;
} ParallelLoop;

static gpointer run_bodies(gpointer data)
{
    ParallelLoop *loop = data;
    g_mutex_lock(&loop->mutex);
    const guint thread = loop->threads++;
    while (loop->next < loop->count && !loop->error) {
        const guint index = loop->next++;
        g_mutex_unlock(&loop->mutex);
        g_autoptr(GError) error = NULL;
        const gboolean succeeded = loop->body(index, thread, loop->data, &error);
        g_mutex_lock(&loop->mutex);
        if (!succeeded && !loop->error)
            loop->error = g_steal_pointer(&error);
        if (loop->report)
            loop->report(loop->step, ++loop->done, loop->count);
    }
    g_mutex_unlock(&loop->mutex);
    return NULL;
}

gboolean parallel_for_reporting(guint count, guint jobs, LoopBody body, gpointer data,
                                const char *step, ProgressReport report, GError **error)
{
    ParallelLoop loop = {
        .count = count, .body = body, .data = data, .step = step, .report = report
    };
    g_mutex_init(&loop.mutex);
    if (report && count > 0)
        report(step, 0, count);
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (guint i = 1; i < MIN(jobs, count); i++)
        g_ptr_array_add(threads, g_thread_try_new("grade", run_bodies, &loop, NULL));
    run_bodies(&loop);
    for (guint i = 0; i < threads->len; i++)
        if (threads->pdata[i])
            g_thread_join(threads->pdata[i]);
    g_mutex_clear(&loop.mutex);
    if (loop.error)
        g_propagate_error(error, loop.error);
    return loop.error == NULL;
}

gboolean parallel_for(guint count, guint jobs, LoopBody body, gpointer data, GError **error)
{
    return parallel_for_reporting(count, jobs, body, data, NULL, NULL, error);
}
