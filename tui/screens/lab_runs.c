/* Reads the lab's file, and runs it and what it is compared with. */
#include "grader/lab/check.h"
#include "grader/study/runs.h"
#include "tui/app/job.h"
#include "tui/screens/lab.h"
#include "tui/screens/tasks.h"

#include <math.h>

static void drop_results(LabScreen *screen)
{
    job_cancel(&screen->view);
    g_clear_pointer(&screen->report, report_free);
    g_clear_pointer(&screen->gpu, document_free);
    screen->finding = -1;
    lab_drop_listing(screen);
}

gboolean lab_reread(LabScreen *screen)
{
    if (!screen->path)
        return FALSE;
    const gboolean was_unreadable = screen->unreadable != NULL;
    g_clear_error(&screen->unreadable);
    g_autofree char *source = check_read_source(screen->path, &screen->unreadable);
    if (!source)
        source = g_strdup("");
    if (g_str_equal(source, screen->source) && was_unreadable == (screen->unreadable != NULL))
        return FALSE;
    g_free(screen->source);
    screen->source = g_steal_pointer(&source);
    drop_results(screen);
    return TRUE;
}

gboolean lab_shows_provided(const LabScreen *screen)
{
    return screen->lab->solution && !screen->item->assessed;
}

static void on_checked(View *view, Report *report)
{
    LabScreen *screen = (LabScreen *)view;
    screen->report = report;
    lab_drop_listing(screen);
    g_autofree char *provided = runs_provided_id(screen->item->id);
    if (screen->path)
        runs_offer_as_best(view->app->study, screen->item->id, screen->file_id);
    if (g_strcmp0(screen->source, screen->lab->solution) == 0)
        runs_record(view->app->study, provided, screen->source, report);
    const Finding *first = report->findings->len ? report->findings->pdata[0] : NULL;
    if (first && first->line && first->severity == SEVERITY_ERROR) {
        screen->line = (int)first->line;
        screen->follow = TRUE;
    }
    lab_run_the_rest(screen);
}

void lab_run(LabScreen *screen)
{
    drop_results(screen);
    screen->view.panes[LAB_RESULT].top = 0;
    if (screen->path)
        screen->tab = LAB_RESULT;
    if (!screen->unreadable)
        task_check(&screen->view, screen->lab, screen->file_id, screen->source, "Checking",
                   on_checked);
}

static void on_gpu(View *view, const GpuReport *report, const GError *error)
{
    LabScreen *screen = (LabScreen *)view;
    document_free(screen->gpu);
    screen->gpu = document_new();
    document_heading(screen->gpu, "On the GPU");
    Document *body = document_indent(screen->gpu, 2);
    if (report)
        gpu_report_write(body, report, &(ReportView){ .on_screen = true });
    else
        document_text(body, INK_WARN, "%s", error->message);
    if (!report || report->verdict != VERDICT_PASS)
        return;
    runs_add_gpu(view->app->study, screen->file_id, report);
    const gboolean narrow = report->peak_name && g_str_has_prefix(report->peak_name, "bf16");
    cJSON_Delete(screen->gpu_roof);
    screen->gpu_roof = cJSON_CreateObject();
    cJSON_AddStringToObject(screen->gpu_roof, "name", "your GPU, as measured");
    cJSON_AddNumberToObject(screen->gpu_roof, "peak_flops", report->peak_flop_rate);
    cJSON_AddNumberToObject(screen->gpu_roof, "bandwidth", report->peak_byte_rate);
    cJSON_AddNumberToObject(screen->gpu_roof, "bytes", narrow ? 2 : 4);
}

gboolean lab_may_use_gpu(const LabScreen *screen)
{
    const Report *report = screen->report;
    return lab_report_is_right(report) || (report && report->verdict == VERDICT_UNSUPPORTED);
}

void lab_run_on_gpu(LabScreen *screen)
{
    task_gpu(&screen->view, screen->lab, screen->file_name, screen->source, on_gpu);
}

static void on_provided(View *view, Report *report)
{
    report_free(report);
    lab_run_the_rest((LabScreen *)view);
}

static void on_measured(View *view, guint part, double value)
{
    attempt_set_measured(((LabScreen *)view)->predictions, part, value);
    lab_run_the_rest((LabScreen *)view);
}

/* NULL if every prediction that was made has been measured. */
static const Part *unmeasured_prediction(const LabScreen *screen)
{
    const Attempt *predictions = screen->predictions;
    for (guint i = 0; i < predictions->question->n_parts && !screen->item->assessed; i++)
        if (predictions->question->parts[i].has_probe && predictions->parts[i].typed &&
            isnan(predictions->parts[i].measured))
            return &predictions->question->parts[i];
    return NULL;
}

void lab_run_the_rest(LabScreen *screen)
{
    View *view = &screen->view;
    if (!screen->report || view->job)
        return;
    const gboolean right = lab_report_is_right(screen->report);
    g_autofree char *provided = runs_provided_id(screen->item->id);
    if (right && lab_shows_provided(screen) &&
        !runs_last(view->app->study, provided, screen->lab->solution))
        task_check(view, screen->lab, provided, screen->lab->solution,
                   "Running the provided kernel", on_provided);
    else if (right && unmeasured_prediction(screen))
        task_measure(view, unmeasured_prediction(screen), on_measured);
    else if (!screen->gpu && lab_may_use_gpu(screen) && gpu_present())
        lab_run_on_gpu(screen);
}
