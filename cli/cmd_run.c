/* warptutor run: compiles, checks and measures a CUDA file. */
#include "cli/commands.h"

#include "cli/kernel_commands.h"
#include "cli/run_job.h"
#include "grader/lab/puzzle/scene.h"
#include "grader/lab/report/report_text.h"
#include "grader/study/runs.h"
#include "toolchain/gather.h"

#include <stdio.h>
#include <unistd.h>

enum { WATCH_MICROSECONDS = 100000 };

/* Each part of the output goes out as soon as it is known, so that the verdict never waits. */
static void print_now(const RunJob *job, Document *document)
{
    if (!job->as_json)
        cli_print_document(document);
    fflush(stdout);
    document_free(document);
}

static Document *gpu_document(const RunJob *job, const RunOutcome *outcome, const ReportView *view)
{
    Document *document = document_new();
    if (outcome->gpu) {
        document_line(document, INK_PLAIN, "%s", "");
        gpu_report_write(document, outcome->gpu, view);
    } else if (job->on_gpu && !outcome->gpu_error) {
        document_line(document, INK_PLAIN, "It was not launched on the GPU: fix this first.");
    }
    return document;
}

/* `study` is NULL for the built-in lab, which has no rivals. */
static Scoreboard score(const RunJob *job, const RunOutcome *outcome, const Study *study)
{
    const Item *item = study ? course_item(study_course(study), job->lab->id, NULL) : NULL;
    g_autoptr(Lab) before = item ? scoreboard_lab_before(study_course(study), job->lab) : NULL;
    const Rivals rivals = { job->lab, before, item && !item->assessed };
    return scoreboard_make(&rivals, outcome->profile, outcome_verdict(outcome) == VERDICT_PASS,
                           NULL);
}

/* With `is_kept`, the time is also kept in the study. */
static Document *speed_document(const RunJob *job, const RunOutcome *outcome, Study *study,
                                bool is_kept, const ReportView *view)
{
    Document *document = document_new();
    const Profile *profile = outcome->profile;
    if (!profile || !report_is_right(outcome->report) || (job->as_json && !is_kept))
        return document;
    const bool is_usual = !job->shape && g_str_equal(profile->device.id, PROFILE_DEVICE);
    Scoreboard board = profile->prediction ? score(job, outcome, study) : (Scoreboard){ 0 };
    board.best = study && is_usual ? runs_fastest_seconds(study, job->lab->id) : 0;
    if (is_kept && is_usual)
        runs_add_prediction(study, job->lab->id, profile, &board);
    document_line(document, INK_PLAIN, "%s", "");
    scoreboard_write_warning(document, &board, view);
    ReportView whole = *view;
    whole.source = outcome->whole;
    profile_write_summary(document, profile, &whole);
    if (job->per_line)
        profile_write_details(document, profile, &whole);
    if (profile->prediction)
        scoreboard_write(document, &board, view);
    return document;
}

static Document *picture_document(const RunJob *job, const RunOutcome *outcome)
{
    Document *document = document_new();
    const LaunchTarget target = { outcome->text, (const char *const *)outcome->defines, job->lab,
                                  .shape = job->shape };
    const DebugAim aim = scene_aim(job->lab, outcome->report);
    g_autoptr(GError) error = NULL;
    g_autoptr(Scene) scene = scene_record(&target, &aim, &error);
    document_line(document, INK_PLAIN, "%s", "");
    if (!scene) {
        document_text(document, INK_FAINT, "There is no picture: %s", error->message);
        return document;
    }
    const SceneFocus focus = focus_start(scene);
    Document *block = report_begin(document, &(ReportView){ 0 });
    scene_write_caption(block, scene, &focus);
    scene_write(block, scene, &focus, SCENE_IN_FULL, REPORT_WIDTH);
    return document;
}

static ExitStatus run_source(const RunJob *job, const char *source, const GPtrArray *combinations)
{
    if (combinations->len > 1)
        return sweep_run(job, source, combinations);
    g_autoptr(GError) error = NULL;
    g_autoptr(RunOutcome) outcome = job_check(job, source, job->defines, &error);
    if (!outcome)
        return cli_fail(error);
    const ReportView view = { .file_name = job->path,
                              .source = source,
                              .per_line = job->per_line,
                              .hidden = job->hidden,
                              .has_picture = job->draws };
    Document *verdict = document_new();
    report_write(verdict, outcome->report, &view);
    print_now(job, verdict);
    if (job->draws && outcome->report->verdict != VERDICT_COMPILE_ERROR)
        print_now(job, picture_document(job, outcome));

    /* The run counts in the learner's progress, if it can. It is worth showing either way. */
    const char *folder = job->lab->course_dir;
    g_autoptr(Session) session = folder ? session_open(folder, NULL) : NULL;
    g_autoptr(Study) study = session ? study_new(session) : NULL;
    const bool is_kept = study && !job->shape && !job->device && !job->defines &&
                         runs_is_own_file(study, job->lab->id, source);
    if (is_kept) {
        runs_record(study, job->lab->id, source, outcome->report);
        runs_offer_as_best(study, job->lab->id, job->lab->id);
        study_save_notes(study, NULL);
    }
    job_measure(job, outcome);
    print_now(job, gpu_document(job, outcome, &view));
    job_predict(job, outcome);
    print_now(job, speed_document(job, outcome, study, is_kept, &view));
    if (is_kept)
        study_save_notes(study, NULL);
    g_autoptr(cJSON) json = job->as_json ? outcome_to_json(outcome, source) : NULL;
    if (json)
        cli_print_json(json);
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

static FigureGroups hidden_figures(const Lab *lab)
{
    g_autoptr(Course) course = lab->course_dir ? course_load(lab->course_dir, NULL) : NULL;
    return course ? report_hidden_figures(course, lab) : 0;
}

ExitStatus cmd_run(int argc, char **argv)
{
    g_autofree char *lab_id = NULL, *shape_words = NULL, *device_id = NULL;
    g_auto(GStrv) defines = NULL;
    gboolean on_gpu = FALSE, watches = FALSE, per_line = FALSE, predicts = TRUE;
    const GOptionEntry options[] = {
        { "lab", 0, 0, G_OPTION_ARG_FILENAME, &lab_id,
          "The lab (default: the one the file is named after, else gemm)", "ID" },
        { "shape", 0, 0, G_OPTION_ARG_FILENAME, &shape_words,
          "Run, measure and predict only this shape", "MxNxK" },
        { "device", 0, 0, G_OPTION_ARG_FILENAME, &device_id,
          "The card for limits, occupancy and time, or a .json file that describes one", "ID" },
        { "define", 'D', 0, G_OPTION_ARG_FILENAME_ARRAY, &defines,
          "Set a macro or constant; several values are tabulated", "NAME=a,b,c" },
        { "lines", 0, 0, G_OPTION_ARG_NONE, &per_line,
          "Show every counter, by line too, and the whole profile", NULL },
        { "gpu", 0, 0, G_OPTION_ARG_NONE, &on_gpu, "Then check and time it on a real GPU", NULL },
        { "no-prediction", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &predicts,
          "Give only the verdict, and no predicted time or puzzle's picture", NULL },
        { "watch", 0, 0, G_OPTION_ARG_NONE, &watches, "Run again whenever the file is saved",
          NULL },
        { 0 },
    };
    const CliUsage usage = {
        .arguments = "FILE.cu",
        .summary =
            "Compile a file, run its `solve` on the interpreter with every check on, and\n"
            "compare the result with a reference. Then predict its time at full size. No GPU is\n"
            "needed.",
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
    Shape shape;
    if (shape_words && !lab_parse_shape(lab, shape_words, &shape, &error)) {
        g_prefix_error(&error, "--shape: ");
        return cli_fail(error);
    }
    g_autofree Device *device = device_id ? device_load(device_id, &error) : NULL;
    if (error)
        return cli_fail(error);
    const RunJob job = { .lab = lab,
                         .path = path,
                         .shape = shape_words ? &shape : NULL,
                         .device = device,
                         .defines = (const char *const *)defines,
                         .hidden = per_line ? 0 : hidden_figures(lab),
                         .on_gpu = on_gpu,
                         .predicts = predicts && !lab->is_puzzle,
                         .draws = predicts && lab->is_puzzle && !args.json,
                         .per_line = per_line,
                         .as_json = args.json };
    return (watches ? watch : run_source)(&job, source, combinations);
}
