#include "tui/model/runs.h"

#include <math.h>

char *runs_file_id(const char *lab_id, const char *variant)
{
    return g_strjoin(".", lab_id, variant, NULL);
}

char *runs_provided_id(const char *lab_id)
{
    return g_strconcat(lab_id, "/provided", NULL);
}

static char *digest_of(const char *source)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA1, source, -1);
}

static cJSON *summarise(const char *source, const Report *report)
{
    g_autofree char *digest = digest_of(source);
    const SimtCounters *counters = &report->counters;
    cJSON *run = cJSON_CreateObject();
    cJSON_AddStringToObject(run, "source", digest);
    cJSON_AddStringToObject(run, "verdict", verdict_name(report->verdict));
    cJSON_AddNumberToObject(run, "score", report->score);
    if (!report->measured_shape || !run_is_right(run))
        return run;

    cJSON_AddNumberToObject(run, "work",
                            (double)(counters->warp_instructions + counters->global_load_sectors +
                                     counters->global_store_sectors +
                                     counters->shared_load_wavefronts +
                                     counters->shared_store_wavefronts));
    const double intensity = report_measure(report, 0, "intensity");
    if (isfinite(intensity))
        cJSON_AddNumberToObject(run, "intensity", intensity);
    cJSON *texts = cJSON_AddObjectToObject(run, "metrics");
    uint32_t count = 0;
    const Metric *metrics = report_metrics(&count);
    for (const Metric *metric = metrics; metric < metrics + count; metric++) {
        g_autofree char *text = report_metric_text(report, metric);
        cJSON_AddStringToObject(texts, metric->key, text);
    }
    return run;
}

void runs_record(Study *study, const char *file_id, const char *source, const Report *report)
{
    study_set_note(study, "run", file_id, summarise(source, report));
}

void runs_offer_as_best(Study *study, const char *lab_id, const char *file_id)
{
    const cJSON *run = runs_last(study, file_id, NULL), *best = runs_best(study, lab_id);
    const double gain = json_number(run, "score", 0) - json_number(best, "score", -1);
    const gboolean leaner =
        json_number(run, "work", INFINITY) <= json_number(best, "work", INFINITY);
    if (run_is_right(run) && (gain > 0 || (gain == 0 && leaner)))
        study_set_note(study, "best", lab_id, cJSON_Duplicate(run, TRUE));
}

void runs_add_gpu(Study *study, const char *file_id, const GpuReport *gpu)
{
    const cJSON *last = runs_last(study, file_id, NULL);
    if (!cJSON_IsObject(last) || gpu->verdict != VERDICT_PASS)
        return;
    cJSON *run = cJSON_Duplicate(last, TRUE);
    json_put(run, "flop_rate", cJSON_CreateNumber(gpu->flop_rate));
    json_put(run, "gpu", cJSON_CreateString(gpu->device));
    study_set_note(study, "run", file_id, run);
}

const cJSON *runs_last(const Study *study, const char *file_id, const char *source)
{
    const cJSON *run = study_note(study, "run", file_id);
    g_autofree char *digest = run && source ? digest_of(source) : NULL;
    return !digest || g_strcmp0(json_string(run, "source"), digest) == 0 ? run : NULL;
}

const cJSON *runs_best(const Study *study, const char *lab_id)
{
    return study_note(study, "best", lab_id);
}

const char *run_verdict(const cJSON *run)
{
    const char *verdict = json_string(run, "verdict");
    return verdict ? verdict : "not run";
}

gboolean run_passed(const cJSON *run)
{
    return g_str_equal(run_verdict(run), verdict_name(VERDICT_PASS));
}

gboolean run_is_right(const cJSON *run)
{
    return run_passed(run) || g_str_equal(run_verdict(run), verdict_name(VERDICT_GOAL_MISSED));
}

const char *run_metric(const cJSON *run, const Metric *metric)
{
    const char *text = json_string(json_member(run, "metrics"), metric->key);
    return text ? text : "-";
}

double run_intensity(const cJSON *run)
{
    return json_number(run, "intensity", NAN);
}

double run_flop_rate(const cJSON *run)
{
    return json_number(run, "flop_rate", NAN);
}
