/* warptutor run: compiles, checks and measures a CUDA file. */
#include "cli/commands.h"

#include "base/error.h"
#include "cli/kernel_commands.h"
#include "grader/lab/check.h"
#include "grader/lab/gpu/gpu.h"
#include "grader/lab/report/report_text.h"
#include "grader/lab/spec/shape.h"
#include "grader/study/runs.h"
#include "toolchain/defines.h"
#include "toolchain/gather.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* ---- One check of one file, on the interpreter and then perhaps on a GPU ---- */

typedef struct {
    const Lab *lab;
    const char *path;
    const char *shape, *device; /* as typed; or NULL */
    const char *const *defines; /* as typed, with their lists of values; or NULL */
    bool on_gpu, per_line, as_json;
} RunJob;

typedef struct {
    Report *report;
    GpuReport *gpu;    /* NULL if the kernel was not launched there */
    GError *gpu_error; /* why not, if the GPU is to blame */
} RunOutcome;

static void outcome_free(RunOutcome *outcome)
{
    if (!outcome)
        return;
    report_free(outcome->report);
    g_clear_pointer(&outcome->gpu, gpu_report_free);
    g_clear_error(&outcome->gpu_error);
    g_free(outcome);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunOutcome, outcome_free)

/* `defines` has one value for each name. */
static RunOutcome *job_run(const RunJob *job, const char *source, const char *const *defines,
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
    if (job->on_gpu && report_allows_gpu(outcome->report))
        outcome->gpu = gpu_measure(&request, &outcome->gpu_error);
    return g_steal_pointer(&outcome);
}

/* The GPU's verdict where it has more to say than the interpreter's. */
static Verdict outcome_verdict(const RunOutcome *outcome)
{
    const Verdict interpreted = outcome->report->verdict;
    if (outcome->gpu &&
        (outcome->gpu->verdict != VERDICT_PASS || interpreted == VERDICT_UNSUPPORTED))
        return outcome->gpu->verdict;
    return interpreted;
}

static cJSON *outcome_to_json(const RunOutcome *outcome, const char *source)
{
    cJSON *json = report_to_json(outcome->report);
    if (outcome->gpu)
        cJSON_AddItemToObject(json, "gpu", gpu_report_json(outcome->gpu));
    if (outcome->gpu_error)
        cJSON_AddStringToObject(json, "gpu_error", outcome->gpu_error->message);
    report_json_name_files(json, source);
    return json;
}

/* ---- -D NAME=a,b,c: a row for every combination of the values ---- */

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

/* An array that owns one NULL-terminated list of "NAME=VALUE" for each combination; at least one.
 */
static GPtrArray *sweep_combinations(const char *const *defines, GError **error)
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
    { "intensity", "FLOP/B", 10, { "intensity", "", "" } },
    { "warp", "instr.", 12, { "warp_instructions", "", "" } },
    { "sectors", "per load", 9, { "sectors_per_request", "", "" } },
    { "bank", "conflicts", 10, { "shared_load_conflicts + shared_store_conflicts", "", "" } },
    { "regs", "used", 6, { "registers", "", "" } },
    { "occu-", "pancy", 7, { "occupancy", "", "%" } },
};

static void print_heading(const RunJob *job, int width)
{
    for (int row = 0; row < 2; row++) {
        cli_print("%*s", width, "");
        for (gsize i = 0; i < G_N_ELEMENTS(columns); i++)
            cli_print_styled(INK_FAINT, "%*s", columns[i].width,
                             row ? columns[i].below : columns[i].above);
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
        cli_print("%*s", columns[i].width, cell);
    }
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

/* Runs and prints them all. The status is the first that is not EXIT_DONE. */
static ExitStatus sweep_run(const RunJob *job, const char *source, const GPtrArray *combinations)
{
    const int width = label_width(combinations);
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON *rows = cJSON_AddArrayToObject(json, "sweep");
    g_autoptr(GString) notes = g_string_new(NULL);
    g_autoptr(GError) error = NULL, gpu_error = NULL;
    ExitStatus status = EXIT_DONE;
    for (guint i = 0; i < combinations->len; i++) {
        char **defines = combinations->pdata[i];
        g_autoptr(RunOutcome) outcome = job_run(job, source, (const char *const *)defines, &error);
        if (!outcome)
            return cli_fail(error);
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
        job->shape && !job->on_gpu ? g_strdup(job->shape) : shape_text(&job->lab->goal_shape);
    if (job->as_json)
        cli_print_json(json);
    else
        cli_print("\nCounters are for lab %s at %s.\n%s", job->lab->id, shape, notes->str);
    return gpu_error ? cli_fail(gpu_error) : status;
}

/* ---- The command ---- */

enum { WATCH_MICROSECONDS = 100000 };

static void print_outcome(const RunJob *job, const char *source, const RunOutcome *outcome)
{
    if (job->as_json) {
        g_autoptr(cJSON) json = outcome_to_json(outcome, source);
        cli_print_json(json);
        return;
    }
    const ReportView view = { .file_name = job->path, .source = source, .per_line = job->per_line };
    g_autoptr(Document) document = document_new();
    report_write(document, outcome->report, &view);
    if (outcome->gpu) {
        document_gap(document);
        gpu_report_write(document, outcome->gpu, &view);
    } else if (job->on_gpu && !outcome->gpu_error) {
        document_line(document, INK_PLAIN, "It was not launched on the GPU: fix this first.");
    }
    cli_print_document(document);
}

static ExitStatus run_source(const RunJob *job, const char *source, const GPtrArray *combinations)
{
    if (combinations->len > 1)
        return sweep_run(job, source, combinations);
    g_autoptr(GError) error = NULL;
    g_autoptr(RunOutcome) outcome = job_run(job, source, job->defines, &error);
    if (!outcome)
        return cli_fail(error);
    if (!job->shape && !job->device && !job->defines)
        runs_record_outside(job->lab, source, outcome->report);
    print_outcome(job, source, outcome);
    return outcome->gpu_error ? cli_fail(outcome->gpu_error) : run_status(outcome_verdict(outcome));
}

/* Waits for other text that has stopped changing. Reading it, rather than asking for events, works
 * however an editor saves and on network folders too. */
static char *wait_for_change(const char *path, const char *checked)
{
    g_autofree char *previous = NULL;
    for (;;) {
        g_usleep(previous ? WATCH_MICROSECONDS / 5 : WATCH_MICROSECONDS);
        g_autofree char *text = gather_read(path, NULL);
        if (text && g_strcmp0(text, previous) == 0)
            return g_steal_pointer(&text);
        g_clear_pointer(&previous, g_free);
        if (text && !g_str_equal(text, checked))
            previous = g_steal_pointer(&text);
    }
}

/* Ends only on bad usage, or by a signal. */
static ExitStatus watch(const RunJob *job, const char *first, const GPtrArray *combinations)
{
    g_autofree char *source = g_strdup(first);
    for (bool is_first = true;; is_first = false) {
        if (!is_first && !job->as_json)
            fputs(isatty(STDOUT_FILENO) ? "\033[H\033[2J" : "\n", stdout);
        const ExitStatus status = run_source(job, source, combinations);
        if (is_first && status == EXIT_USAGE)
            return status;
        if (!job->as_json)
            cli_print_styled(INK_FAINT, "\nWaiting for %s to change; Ctrl-C ends.\n", job->path);
        if (fflush(stdout) != 0)
            return EXIT_INTERNAL;
        char *next = wait_for_change(job->path, source);
        g_free(source);
        source = next;
    }
}

ExitStatus cmd_run(int argc, char **argv)
{
    g_autofree char *lab_id = NULL, *shape = NULL, *device = NULL;
    g_auto(GStrv) defines = NULL;
    gboolean on_gpu = FALSE, watches = FALSE, per_line = FALSE;
    const GOptionEntry options[] = {
        { "lab", 0, 0, G_OPTION_ARG_FILENAME, &lab_id,
          "The lab (default: the one the file is named after, else gemm)", "ID" },
        { "shape", 0, 0, G_OPTION_ARG_FILENAME, &shape, "Run and measure only this shape",
          "MxNxK" },
        { "device", 0, 0, G_OPTION_ARG_FILENAME, &device,
          "Whose launch limits, registers and occupancy (default: the lab's)", "ID" },
        { "define", 'D', 0, G_OPTION_ARG_FILENAME_ARRAY, &defines,
          "Set a macro or constant; several values are tabulated", "NAME=a,b,c" },
        { "lines", 0, 0, G_OPTION_ARG_NONE, &per_line, "Show the counters of each line", NULL },
        { "gpu", 0, 0, G_OPTION_ARG_NONE, &on_gpu, "Then check and time it on a real GPU", NULL },
        { "watch", 0, 0, G_OPTION_ARG_NONE, &watches, "Run again whenever the file is saved",
          NULL },
        { 0 },
    };
    const CliUsage usage = {
        .arguments = "FILE.cu",
        .summary = "Compile a file, run its `solve` on the interpreter with every check on, and\n"
                   "compare the result with a reference. No GPU is needed.",
        .details = "Examples:\n"
                   "  warptutor run gemm-tiled.cu\n"
                   "  warptutor run mine.cu --lab transpose --lines\n"
                   "  warptutor run mine.cu --shape 67x45x83 --device h100 --json\n"
                   "  warptutor run gemm-tiled.cu -D TILE=8,16,32\n\n"
                   "Exit status: 0 pass, 1 any other verdict, 2 bad usage, 3 unsupported code.",
        .options = options,
        .min_arguments = 1,
        .max_arguments = 1,
    };
    g_autoptr(GError) error = NULL;
    g_auto(CliArgs) args = { 0 };
    if (!run_parse(&usage, argc, argv, &args, &error))
        return cli_fail(error);
    const char *path = args.arguments[0];
    g_autoptr(GPtrArray) combinations = sweep_combinations((const char *const *)defines, &error);
    g_autofree char *source = combinations ? gather_read(path, &error) : NULL;
    g_autoptr(Lab) lab = source ? run_choose_lab(lab_id, path, args.course_dir, &error) : NULL;
    if (!lab)
        return cli_fail(error);
    const RunJob job = { lab,    path,     shape,    device, (const char *const *)defines,
                         on_gpu, per_line, args.json };
    return (watches ? watch : run_source)(&job, source, combinations);
}
