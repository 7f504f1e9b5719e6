#include "cli/run_job.h"

#include "grader/lab/check.h"
#include "grader/lab/report/report_text.h"
#include "grader/lab/spec/shape.h"
#include "toolchain/defines.h"

void outcome_free(RunOutcome *outcome)
{
    if (!outcome)
        return;
    g_free(outcome->text);
    g_free(outcome->whole);
    g_strfreev(outcome->defines);
    report_free(outcome->report);
    g_clear_pointer(&outcome->gpu, gpu_report_free);
    g_clear_error(&outcome->gpu_error);
    profile_free(outcome->profile);
    g_free(outcome);
}

RunOutcome *job_check(const RunJob *job, const char *source, const char *const *defines,
                      GError **error)
{
    g_autoptr(RunOutcome) outcome = g_new0(RunOutcome, 1);
    outcome->text = defines_apply(source, defines, &outcome->defines, error);
    if (!outcome->text)
        return NULL;
    outcome->whole = lab_complete_source(job->lab, outcome->text);
    /* A large shape is meant for the GPU; the interpreter then keeps to the lab's own. */
    const bool is_for_gpu =
        job->shape && job->on_gpu && shape_compare(job->shape, &job->lab->goal_shape) > 0;
    const CheckOptions options = {
        .shape = is_for_gpu ? NULL : job->shape,
        .device = job->device,
        .defines = (const char *const *)outcome->defines,
    };
    outcome->report = check_source(job->lab, outcome->text, &options, error);
    return outcome->report ? g_steal_pointer(&outcome) : NULL;
}

void job_measure(const RunJob *job, RunOutcome *outcome)
{
    g_autofree char *shape = job->shape ? shape_text(job->shape) : NULL;
    const GpuRequest request = { .lab = job->lab,
                                 .file_name = job->path,
                                 .source = outcome->text,
                                 .defines = (const char *const *)outcome->defines,
                                 .shape = shape };
    if (job->on_gpu && report_allows_gpu(outcome->report))
        outcome->gpu = gpu_measure(&request, &outcome->gpu_error);
}

/* The prediction is for the device that was asked for, or else for the card that the file ran on.
 */
void job_predict(const RunJob *job, RunOutcome *outcome)
{
    if (!job->predicts)
        return;
    const GpuReport *gpu = outcome->gpu;
    const Device *card = gpu ? gpu_report_device(gpu) : NULL;
    const Device *device = job->device ? job->device
                           : card      ? card
                                       : device_find(PROFILE_DEVICE, NULL);
    if (!report_is_right(outcome->report) || (gpu && gpu->verdict != VERDICT_PASS)) {
        outcome->profile = profile_refused(device, "Only a right kernel's time is predicted.");
        return;
    }
    const LaunchTarget target = { outcome->text, (const char *const *)outcome->defines, job->lab,
                                  .shape = job->shape };
    g_autoptr(GError) error = NULL;
    outcome->profile = profile_run(&target, device, &error);
    if (!outcome->profile)
        outcome->profile = profile_refused(device, error->message);
    /* A card that is described in a file is taken to be the one in this machine. */
    if (gpu && ((card && g_str_equal(card->id, device->id)) || !device_find(device->id, NULL)))
        outcome->profile->measured = gpu->time.median;
}

Verdict outcome_verdict(const RunOutcome *outcome)
{
    const Verdict interpreted = outcome->report->verdict;
    if (outcome->gpu &&
        (outcome->gpu->verdict != VERDICT_PASS || interpreted == VERDICT_UNSUPPORTED))
        return outcome->gpu->verdict;
    return interpreted;
}

/* Unlike a report, a profile has lines in the files that the lab supplies. */
static void add_profile(cJSON *json, const RunOutcome *outcome)
{
    g_autoptr(cJSON) members = cJSON_CreateObject();
    profile_add_json(members, outcome->profile);
    report_json_name_files(members, outcome->whole);
    for (const cJSON *member = members->child; member; member = member->next)
        cJSON_AddItemToObject(json, member->string, cJSON_Duplicate(member, true));
}

cJSON *outcome_to_json(const RunOutcome *outcome, const char *source)
{
    cJSON *json = report_to_json(outcome->report);
    if (outcome->gpu)
        cJSON_AddItemToObject(json, "gpu", gpu_report_json(outcome->gpu));
    if (outcome->gpu_error)
        cJSON_AddStringToObject(json, "gpu_error", outcome->gpu_error->message);
    report_json_name_files(json, source);
    if (outcome->profile)
        add_profile(json, outcome);
    return json;
}
