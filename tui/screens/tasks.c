#include "tui/screens/screens.h"

#include "grader/lab/check.h"
#include "grader/lab/trace/probe.h"
#include "grader/study/runs.h"
#include "tui/app/app.h"

/* Each kind of task uses the fields that it needs. */
typedef struct {
    const Lab *lab;
    char *name, *source;
    cJSON *probe;
    const char *course_dir;
    guint part;

    Report *report;
    GpuReport *gpu;
    double value;

    void (*checked)(View *view, Report *report);
    void (*measured)(View *view, guint part, double value);
    void (*timed)(View *view, const GpuReport *report, const GError *error);
} Task;

static void task_free(gpointer data)
{
    Task *task = data;
    g_free(task->name);
    g_free(task->source);
    cJSON_Delete(task->probe);
    g_clear_pointer(&task->report, report_free);
    g_clear_pointer(&task->gpu, gpu_report_free);
    g_free(task);
}

static gboolean check_work(Job *job, gpointer data, GError **error)
{
    Task *task = data;
    const CheckOptions options = { .cancel = job_cancel_flag(job),
                                   .progress = job_progress,
                                   .progress_data = job };
    task->report = check_source(task->lab, task->source, &options, error);
    return task->report != NULL;
}

static void check_done(View *view, gpointer data, const GError *error)
{
    Task *task = data;
    if (error) {
        app_fail(view->app, error);
        return;
    }
    runs_record(view->app->study, task->name, task->source, task->report);
    task->checked(view, g_steal_pointer(&task->report));
}

void task_check(View *view, const Lab *lab, const char *file_id, const char *source,
                const char *title, void (*done)(View *view, Report *report))
{
    static const JobOps ops = { check_work, check_done, task_free };
    Task *task = g_new(Task, 1);
    *task = (Task){ lab, g_strdup(file_id), g_strdup(source), .checked = done };
    job_start(view, &ops, task, title);
}

static gboolean measure_work(Job *job, gpointer data, GError **error)
{
    Task *task = data;
    g_autoptr(Probe) probe = probe_run(task->probe, task->course_dir, job_cancel_flag(job), error);
    if (probe)
        task->value = probe->value;
    return probe != NULL;
}

static void measure_done(View *view, gpointer data, const GError *error)
{
    const Task *task = data;
    if (error)
        app_fail(view->app, error);
    else
        task->measured(view, task->part, task->value);
}

void task_measure(View *view, const Part *part, void (*done)(View *view, guint part, double value))
{
    static const JobOps ops = { measure_work, measure_done, task_free };
    Task *task = g_new(Task, 1);
    *task = (Task){ .probe = cJSON_Duplicate(part_probe(part), TRUE),
                    .course_dir = part->question->item->course->dir,
                    .part = part->index,
                    .measured = done };
    job_start(view, &ops, task, "Measuring on a real kernel");
}

static gboolean gpu_work(Job *job, gpointer data, GError **error)
{
    Task *task = data;
    const GpuRequest request = { .lab = task->lab,
                                 .file_name = task->name,
                                 .source = task->source,
                                 .cancel = job_cancel_flag(job) };
    task->gpu = gpu_measure(&request, error);
    return task->gpu != NULL;
}

static void gpu_done(View *view, gpointer data, const GError *error)
{
    const Task *task = data;
    task->timed(view, task->gpu, error);
}

void task_gpu(View *view, const Lab *lab, const char *file_name, const char *source,
              void (*done)(View *view, const GpuReport *report, const GError *error))
{
    static const JobOps ops = { gpu_work, gpu_done, task_free };
    Task *task = g_new(Task, 1);
    *task = (Task){ lab, g_strdup(file_name), g_strdup(source), .timed = done };
    job_start(view, &ops, task, "Running on the GPU");
}
