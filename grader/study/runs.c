#include "grader/study/runs.h"

#include "grader/lab/check.h"
#include "grader/lab/report/report_json.h"
#include "toolchain/gather.h"
#include "workspace/labfiles.h"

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

static char *lab_id_of(const char *file_id)
{
    return g_strndup(file_id, strcspn(file_id, "./"));
}

/* A digest of the definition of the lab that a file belongs to. */
static char *rules_digest(const Study *study, const char *file_id)
{
    g_autofree char *lab_id = lab_id_of(file_id);
    const Item *item = course_item(study_course(study), lab_id, NULL);
    g_autofree char *rules = item && item->lab ? json_format(item->lab) : NULL;
    return digest_of(rules ? rules : "");
}

/* A run says nothing once its lab's shapes or goals have changed. */
static const cJSON *recall(const Study *study, const char *topic, const char *file_id)
{
    const cJSON *run = study_note(study, topic, file_id);
    const char *then = json_string(run, "rules");
    g_autofree char *now = then ? rules_digest(study, file_id) : NULL;
    return g_strcmp0(then, now) == 0 ? run : NULL;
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
    cJSON *values = cJSON_AddObjectToObject(run, "values");
    uint32_t count = 0;
    const Metric *metrics = report_metrics(&count);
    for (const Metric *metric = metrics; metric < metrics + count; metric++) {
        g_autofree char *text = report_metric_text(report, metric);
        cJSON_AddStringToObject(texts, metric->key, text);
        json_add_number(values, metric->key, report_measure(report, 0, metric->key));
    }
    return run;
}

void runs_record(Study *study, const char *file_id, const char *source, const Report *report)
{
    g_autofree char *rules = rules_digest(study, file_id);
    cJSON *run = summarise(source, report);
    cJSON_AddStringToObject(run, "rules", rules);
    study_set_note(study, "run", file_id, run);
}

gboolean runs_is_own_file(const Study *study, const char *lab_id, const char *source)
{
    g_autofree char *path = labfile_path(study_workspace(study), lab_id, NULL);
    g_autofree char *own = gather_read(path, NULL);
    return g_strcmp0(own, source) == 0;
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

static void offer_as_fastest(Study *study, const char *file_id, const Scoreboard *board)
{
    g_autofree char *lab_id = lab_id_of(file_id);
    const double fastest = runs_fastest_seconds(study, lab_id);
    if (!board->has_passed || (fastest > 0 && fastest <= board->seconds))
        return;
    g_autofree char *rules = rules_digest(study, lab_id);
    cJSON *note = cJSON_CreateObject();
    json_add_text(note, "rules", rules);
    json_add_number(note, "seconds", board->seconds);
    json_add_text(note, "medal", medal_name(scoreboard_medal(board)));
    study_set_note(study, "fastest", lab_id, note);
}

void runs_add_prediction(Study *study, const char *file_id, const Profile *profile,
                         const Scoreboard *board)
{
    const cJSON *last = runs_last(study, file_id, NULL);
    if (!cJSON_IsObject(last))
        return;
    cJSON *run = cJSON_Duplicate(last, TRUE), *summary = cJSON_CreateObject();
    const Prediction *prediction = profile->prediction;
    if (prediction) {
        json_add_number(summary, "seconds", prediction->seconds);
        json_add_number(summary, "flop_rate", profile->flops / prediction->seconds);
        json_add_text(summary, "limiter", timing_limiter_name(prediction->limiter).key);
    }
    json_put(run, "prediction", summary);
    study_set_note(study, "run", file_id, run);
    if (prediction && board)
        offer_as_fastest(study, file_id, board);
}

double runs_fastest_seconds(const Study *study, const char *lab_id)
{
    return json_number(recall(study, "fastest", lab_id), "seconds", 0);
}

const char *runs_medal(const Study *study, const char *lab_id)
{
    const char *stored = json_string(recall(study, "fastest", lab_id), "medal");
    for (Medal medal = MEDAL_BRONZE; medal <= MEDAL_GOLD; medal++)
        if (g_strcmp0(stored, medal_name(medal)) == 0)
            return medal_name(medal);
    return NULL;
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
    const cJSON *run = recall(study, "run", file_id);
    g_autofree char *digest = run && source ? digest_of(source) : NULL;
    return !digest || g_strcmp0(json_string(run, "source"), digest) == 0 ? run : NULL;
}

const cJSON *runs_best(const Study *study, const char *lab_id)
{
    return recall(study, "best", lab_id);
}

static const char *run_verdict(const cJSON *run)
{
    const char *verdict = json_string(run, "verdict");
    return verdict ? verdict : "not run";
}

const char *run_verdict_words(const cJSON *run)
{
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (g_str_equal(run_verdict(run), verdict_name(verdict)))
            return verdict_words(verdict);
    return run_verdict(run);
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

double run_metric_value(const cJSON *run, const Metric *metric)
{
    return json_number(json_member(run, "values"), metric->key, NAN);
}

double run_intensity(const cJSON *run)
{
    return json_number(run, "intensity", NAN);
}

double run_flop_rate(const cJSON *run)
{
    return json_number(run, "flop_rate", NAN);
}

gboolean run_was_profiled(const cJSON *run)
{
    return json_member(run, "prediction") != NULL;
}

double run_predicted_seconds(const cJSON *run)
{
    return json_number(json_member(run, "prediction"), "seconds", NAN);
}

double run_predicted_flop_rate(const cJSON *run)
{
    return json_number(json_member(run, "prediction"), "flop_rate", NAN);
}

const char *run_limiter(const cJSON *run)
{
    const char *key = json_string(json_member(run, "prediction"), "limiter");
    return key ? key : "-";
}
