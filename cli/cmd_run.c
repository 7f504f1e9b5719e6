/* warptutor run: compiles, checks and measures a CUDA file. */
#include "cli/commands.h"

#include "cli/run/sweep.h"
#include "grader/study/runs.h"

#include <stdio.h>
#include <unistd.h>

enum { WATCH_MICROSECONDS = 100000 };

static void print_outcome(const RunJob *job, const char *source, const RunOutcome *outcome)
{
    if (job->as_json) {
        g_autoptr(cJSON) json = outcome_to_json(outcome);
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
        g_autofree char *text = check_read_source(path, NULL);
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
    g_autofree char *source = combinations ? check_read_source(path, &error) : NULL;
    g_autoptr(Lab) lab = source ? run_choose_lab(lab_id, path, args.course_dir, &error) : NULL;
    if (!lab)
        return cli_fail(error);
    const RunJob job = { lab,    path,     shape,    device, (const char *const *)defines,
                         on_gpu, per_line, args.json };
    return (watches ? watch : run_source)(&job, source, combinations);
}
