/* `warptutor run -D NAME=a,b,c`: a row for every combination of the values. */
#include "cli/run_job.h"

#include "base/error.h"
#include "cli/kernel_commands.h"

#include <stdio.h>
#include <string.h>

enum { MAX_COMBINATIONS = 64 };

static void free_words(gpointer words)
{
    g_strfreev(words);
}

/* "T=8,16" gives "T=8" and "T=16"; a bare name gives itself. */
static char **choices_of(const char *define, GError **error)
{
    const size_t length = strspn(define, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    char **choices = g_strsplit(define[length] ? define + length + 1 : define, ",", -1);
    bool valid = length && (!define[length] || define[length] == '=') && *choices;
    for (char **choice = choices; valid && define[length] && *choice; choice++) {
        g_autofree char *value = g_strstrip(*choice);
        *choice = g_strdup_printf("%.*s=%s", (int)length, define, value);
        valid = *value;
    }
    if (valid)
        return choices;
    g_strfreev(choices);
    input_error(error, "-D %s: write NAME=VALUE, or NAME=a,b,c to try several", define);
    return NULL;
}

GPtrArray *sweep_combinations(const char *const *defines, GError **error)
{
    const guint count = defines ? g_strv_length((char **)defines) : 0;
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func(free_words);
    guint total = 1;
    for (guint i = 0; i < count; i++) {
        char **choices = choices_of(defines[i], error);
        if (!choices)
            return NULL;
        g_ptr_array_add(lists, choices);
        total *= g_strv_length(choices);
        if (total > MAX_COMBINATIONS) {
            input_error(error, "-D: a sweep may have %d combinations", MAX_COMBINATIONS);
            return NULL;
        }
    }
    GPtrArray *combinations = g_ptr_array_new_with_free_func(free_words);
    for (guint n = 0; n < total; n++) {
        char **words = g_new0(char *, count + 1);
        for (guint i = count, rest = n; i-- > 0;) {
            char **choices = lists->pdata[i];
            words[i] = g_strdup(choices[rest % g_strv_length(choices)]);
            rest /= g_strv_length(choices);
        }
        g_ptr_array_add(combinations, words);
    }
    return combinations;
}

static const struct {
    const char *above, *below;
    int width;
    Metric metric;
} columns[] = {
    { "intensity", "FLOP/B", 10, { "intensity", "", "", 0, FIGURES_INTENSITY } },
    { "warp", "instr.", 12, { "warp_instructions", "", "", 0, FIGURES_INSTRUCTIONS } },
    { "sectors", "per load", 9, { "sectors_per_request", "", "", 0, FIGURES_SECTORS } },
    { "bank",
      "conflicts",
      10,
      { "shared_load_conflicts + shared_store_conflicts", "", "", 0, FIGURES_BANKS } },
    { "regs", "used", 6, { "registers", "", "", 0, FIGURES_OCCUPANCY } },
    { "occu-", "pancy", 7, { "occupancy", "", "%", 0, FIGURES_OCCUPANCY } },
};

static void print_heading(const RunJob *job, int width)
{
    for (int row = 0; row < 2; row++) {
        cli_print("%*s", width, "");
        for (gsize i = 0; i < G_N_ELEMENTS(columns); i++)
            if (!figures_include(job->hidden, columns[i].metric.group))
                cli_print_styled(INK_FAINT, "%*s", columns[i].width,
                                 row ? columns[i].below : columns[i].above);
        if (job->predicts)
            cli_print_styled(INK_FAINT, "%11s", row ? "time" : "predicted");
        if (job->on_gpu)
            cli_print_styled(INK_FAINT, "%10s%9s%8s", row ? "ms" : "GPU", row ? "TFLOP/s" : "",
                             row ? "cuBLAS" : "of");
        cli_print_styled(INK_FAINT, "%s\n", row ? "  verdict" : "");
    }
}

static void print_gpu_cells(const GpuReport *gpu)
{
    if (!gpu || gpu->verdict != VERDICT_PASS) {
        cli_print("%10s%9s%8s", "-", "-", "-");
        return;
    }
    cli_print("%10.4g%9.3g", gpu->time.median * 1e3, gpu->flop_rate / 1e12);
    if (gpu->cublas_share > 0)
        cli_print("%7.0f%%", 100 * gpu->cublas_share);
    else
        cli_print("%8s", "-");
}

static void print_row(const RunJob *job, int width, const char *label, const RunOutcome *outcome)
{
    cli_print("%-*s", width, label);
    for (gsize i = 0; i < G_N_ELEMENTS(columns); i++) {
        g_autofree char *cell = report_metric_text(outcome->report, &columns[i].metric);
        if (!figures_include(job->hidden, columns[i].metric.group))
            cli_print("%*s", columns[i].width, cell);
    }
    const Prediction *prediction = outcome->profile ? outcome->profile->prediction : NULL;
    g_autofree char *time = prediction ? profile_seconds_text(prediction->seconds) : NULL;
    if (job->predicts)
        cli_print("%11s", time ? time : "-");
    if (job->on_gpu)
        print_gpu_cells(outcome->gpu);
    const Verdict verdict = outcome_verdict(outcome);
    cli_print_styled(verdict == VERDICT_PASS ? INK_GOOD : INK_BAD, "  %s\n", verdict_name(verdict));
    fflush(stdout);
}

static int label_width(const GPtrArray *combinations)
{
    size_t width = 0;
    for (guint i = 0; i < combinations->len; i++) {
        g_autofree char *label = g_strjoinv(" ", combinations->pdata[i]);
        width = MAX(width, strlen(label));
    }
    return (int)width;
}

/* Under the table: why a row failed. */
static void add_note(GString *notes, const char *label, const RunOutcome *outcome)
{
    const Verdict verdict = outcome_verdict(outcome);
    const bool is_gpus = outcome->gpu && verdict != outcome->report->verdict;
    const GPtrArray *findings = is_gpus ? outcome->gpu->findings : outcome->report->findings;
    if (verdict == VERDICT_PASS || findings->len == 0)
        return;
    const Finding *first = findings->pdata[0];
    g_string_append_printf(notes, "%s: ", label);
    if (first->line)
        g_string_append_printf(notes, "line %u: ", first->line);
    g_string_append_printf(notes, "%s\n", first->message);
}

static cJSON *row_to_json(char **defines, const RunOutcome *outcome, const char *source)
{
    cJSON *json = outcome_to_json(outcome, source);
    cJSON_AddItemToObject(
        json, "defines",
        cJSON_CreateStringArray((const char *const *)defines, (int)g_strv_length(defines)));
    return json;
}

ExitStatus sweep_run(const RunJob *job, const char *source, const GPtrArray *combinations)
{
    const int width = label_width(combinations);
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON *rows = cJSON_AddArrayToObject(json, "sweep");
    g_autoptr(GString) notes = g_string_new(NULL);
    g_autoptr(GError) error = NULL, gpu_error = NULL;
    g_autofree char *timed = NULL;
    ExitStatus status = EXIT_DONE;
    for (guint i = 0; i < combinations->len; i++) {
        char **defines = combinations->pdata[i];
        g_autoptr(RunOutcome) outcome =
            job_check(job, source, (const char *const *)defines, &error);
        if (!outcome)
            return cli_fail(error);
        job_measure(job, outcome);
        job_predict(job, outcome);
        if (!timed && outcome->profile && outcome->profile->prediction)
            timed = g_strdup_printf(
                "Times are predicted for the %s at %s%s.\n", outcome->profile->device.name,
                outcome->profile->shape,
                outcome->profile->prediction->calibrated ? "" : ", and not checked on such a card");
        g_autofree char *label = g_strjoinv(" ", defines);
        if (!job->as_json && i == 0)
            print_heading(job, width);
        if (!job->as_json)
            print_row(job, width, label, outcome);
        cJSON_AddItemToArray(rows, row_to_json(defines, outcome, source));
        add_note(notes, label, outcome);
        status = status == EXIT_DONE ? run_status(outcome_verdict(outcome)) : status;
        if (!gpu_error)
            gpu_error = g_steal_pointer(&outcome->gpu_error);
    }
    g_autofree char *shape =
        shape_text(job->shape && !job->on_gpu ? job->shape : &job->lab->goal_shape);
    if (job->as_json)
        cli_print_json(json);
    else
        cli_print("\nCounters are for lab %s at %s.\n%s%s", job->lab->id, shape, timed ? timed : "",
                  notes->str);
    return gpu_error ? cli_fail(gpu_error) : status;
}
