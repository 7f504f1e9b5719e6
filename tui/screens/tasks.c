#include "tui/screens/screens.h"

#include "base/error.h"
#include "grader/lab/check.h"
#include "grader/study/runs.h"
#include "tui/app/app.h"

/* Each kind of task uses the fields that it needs. */
typedef struct {
    const Lab *lab;
    char *name, *source;
    cJSON *probe;
    const char *course_dir;
    guint part;
    Lab *before;
    bool shows_provided, has_passed;
    DebugAim *aim;
    Shape *shape;

    Report *report;
    GpuReport *gpu;
    Probe *result;
    Profile *profile;
    Scoreboard board;
    Debuggee *debuggee;
    Scene *scene;

    void (*checked)(View *view, Report *report);
    Profiled profiled;
    Measured measured;
    void (*opened)(View *view, Debuggee *debuggee);
    void (*drawn)(View *view, Scene *scene);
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
    lab_free(task->before);
    probe_free(task->result);
    profile_free(task->profile);
    g_free(task->aim);
    g_free(task->shape);
    scene_free(task->scene);
    debuggee_unref(task->debuggee);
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

static gboolean profile_work(Job *job, gpointer data, GError **error)
{
    Task *task = data;
    const LaunchTarget target = { task->source, .lab = task->lab, .cancel = job_cancel_flag(job) };
    const Rivals rivals = { task->lab, task->before, task->shows_provided };
    task->profile = profile_run(&target, device_find(PROFILE_DEVICE, NULL), error);
    if (task->profile && task->profile->prediction)
        task->board = scoreboard_make(&rivals, task->profile, task->has_passed, target.cancel);
    return task->profile != NULL;
}

static void profile_done(View *view, gpointer data, const GError *error)
{
    Task *task = data;
    Study *study = view->app->study;
    g_autofree char *provided = runs_provided_id(task->lab->id);
    if (error)
        task->profile = profile_refused(device_find(PROFILE_DEVICE, NULL), error->message);
    task->board.best = runs_fastest_seconds(study, task->lab->id);
    runs_add_prediction(study, task->name, task->profile,
                        g_str_equal(task->name, provided) ? NULL : &task->board);
    task->profiled(view, g_steal_pointer(&task->profile), &task->board);
}

void task_profile(View *view, const Item *item, const char *file_id, const char *source,
                  Profiled done)
{
    static const JobOps ops = { profile_work, profile_done, task_free };
    Study *study = view->app->study;
    Task *task = g_new(Task, 1);
    *task = (Task){ study_lab(study, item, NULL),
                    g_strdup(file_id),
                    g_strdup(source),
                    .shows_provided = !item->assessed,
                    .has_passed = run_passed(runs_last(study, file_id, source)),
                    .profiled = done };
    task->before = scoreboard_lab_before(study_course(study), task->lab);
    job_start(view, &ops, task, "Predicting its time");
}

static gboolean debug_work(Job *job, gpointer data, GError **error)
{
    Task *task = data;
    const LaunchTarget target = { task->source, .lab = task->lab, .shape = task->shape,
                                  .cancel = job_cancel_flag(job) };
    task->debuggee = debug_open(&target, task->aim, error);
    return task->debuggee != NULL;
}

static void debug_done(View *view, gpointer data, const GError *error)
{
    const Task *task = data;
    if (error)
        app_fail(view->app, error);
    else if (app_top(view->app) == view)
        task->opened(view, task->debuggee);
}

void task_debug(View *view, const Lab *lab, const char *source, const DebugAim *aim,
                const Shape *shape, void (*done)(View *view, Debuggee *debuggee))
{
    static const JobOps ops = { debug_work, debug_done, task_free };
    Task *task = g_new(Task, 1);
    *task = (Task){ lab, .source = g_strdup(source), .aim = g_memdup2(aim, sizeof *aim),
                    .shape = g_memdup2(shape, sizeof *shape), .opened = done };
    job_start(view, &ops, task, "Opening the debugger");
}

static gboolean scene_work(Job *job, gpointer data, GError **error)
{
    Task *task = data;
    const LaunchTarget target = { task->source, .lab = task->lab, .cancel = job_cancel_flag(job) };
    task->scene = scene_record(&target, task->aim, error);
    return task->scene != NULL;
}

/* Where the file is to blame for the lack of a picture, the report already says why. */
static void scene_done(View *view, gpointer data, const GError *error)
{
    Task *task = data;
    if (error && (task->aim->kind == VERDICT_PASS || error->domain == INTERNAL_ERROR))
        app_notice(view->app, INK_WARN, "There is no picture: %s", error->message);
    task->drawn(view, g_steal_pointer(&task->scene));
}

void task_scene(View *view, const Lab *lab, const char *source, const Report *report,
                void (*done)(View *view, Scene *scene))
{
    static const JobOps ops = { scene_work, scene_done, task_free };
    const DebugAim aim = scene_aim(lab, report);
    Task *task = g_new(Task, 1);
    *task = (Task){ lab, .source = g_strdup(source), .aim = g_memdup2(&aim, sizeof aim),
                    .drawn = done };
    job_start(view, &ops, task, "Drawing");
}

static gboolean measure_work(Job *job, gpointer data, GError **error)
{
    Task *task = data;
    task->result = probe_run(task->probe, task->course_dir, job_cancel_flag(job), error);
    return task->result != NULL;
}

static void measure_done(View *view, gpointer data, const GError *error)
{
    const Task *task = data;
    if (error)
        app_fail(view->app, error);
    else
        task->measured(view, task->part, task->result);
}

void task_measure(View *view, const Part *part, Measured done)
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
