#include "cli/run/job.h"

#include "grader/lab/spec/shape.h"
#include "toolchain/defines.h"

void outcome_free(RunOutcome *outcome)
{
    if (!outcome)
        return;
    report_free(outcome->report);
    g_clear_pointer(&outcome->gpu, gpu_report_free);
    g_clear_error(&outcome->gpu_error);
    g_free(outcome);
}

static bool is_fit_to_launch(Verdict verdict)
{
    return verdict == VERDICT_PASS || verdict == VERDICT_GOAL_MISSED ||
           verdict == VERDICT_UNSUPPORTED;
}

RunOutcome *job_run(const RunJob *job, const char *source, const char *const *defines,
                    GError **error)
{
    Shape shape;
    if (job->shape && !lab_parse_shape(job->lab, job->shape, &shape, error)) {
        g_prefix_error(error, "--shape: ");
        return NULL;
    }
    g_auto(GStrv) rest = NULL;
    g_autofree char *text = defines_apply(source, defines, &rest, error);
    if (!text)
        return NULL;
    /* A large shape is meant for the GPU; the interpreter then keeps to the lab's own. */
    const bool interprets_shape =
        job->shape && !(job->on_gpu && shape_compare(&shape, &job->lab->goal_shape) > 0);
    const CheckOptions options = {
        .shape = interprets_shape ? &shape : NULL,
        .device = job->device,
        .defines = (const char *const *)rest,
    };
    g_autoptr(RunOutcome) outcome = g_new0(RunOutcome, 1);
    outcome->report = check_source(job->lab, text, &options, error);
    if (!outcome->report)
        return NULL;
    const GpuRequest request = { .lab = job->lab,
                                 .file_name = job->path,
                                 .source = text,
                                 .defines = (const char *const *)rest,
                                 .shape = job->shape };
    if (job->on_gpu && is_fit_to_launch(outcome->report->verdict))
        outcome->gpu = gpu_measure(&request, &outcome->gpu_error);
    return g_steal_pointer(&outcome);
}

Verdict outcome_verdict(const RunOutcome *outcome)
{
    const Verdict interpreted = outcome->report->verdict;
    if (outcome->gpu &&
        (outcome->gpu->verdict != VERDICT_PASS || interpreted == VERDICT_UNSUPPORTED))
        return outcome->gpu->verdict;
    return interpreted;
}

cJSON *outcome_to_json(const RunOutcome *outcome)
{
    cJSON *json = report_to_json(outcome->report);
    if (outcome->gpu)
        cJSON_AddItemToObject(json, "gpu", gpu_report_json(outcome->gpu));
    if (outcome->gpu_error)
        cJSON_AddStringToObject(json, "gpu_error", outcome->gpu_error->message);
    return json;
}
