/* The order of a check: compile, find the launcher, try each shape, ask ptxas, conclude. */
#include "grader/lab/advice/draft.h"
#include "grader/lab/checker.h"
#include "grader/lab/launcher.h"
#include "grader/lab/problem/random.h"
#include "grader/lab/spec/shape.h"

#include <string.h>

typedef struct {
    Shape shape; /* first, for shape_compare */
    TrialKind kind;
} PlannedTrial;

static void checker_clear(Checker *checker)
{
    watchdog_free(checker->watchdog);
    build_clear(&checker->debug);
    build_clear(&checker->optimised);
    build_clear(&checker->resources);
    build_clear(&checker->reference);
    cuda_source_free(checker->cuda);
    g_strfreev(checker->device_variables);
    report_free(checker->report);
    mismatch_free(checker->mismatch);
    g_ptr_array_unref(checker->right_shapes);
    g_array_unref(checker->launches);
    g_array_unref(checker->lines_run);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Checker, checker_clear)

static void start(const Checker *checker, Build *build, const CudaSource *source, CompileKind kind)
{
    const CompileOptions options = {
        .kind = kind,
        .arch = kind == COMPILE_RESOURCES ? checker->device->arch : 0,
        .defines = source == checker->cuda ? checker->options->defines : NULL,
        .require_sandbox = checker->options->grading,
        .cancel = checker->options->cancel,
    };
    build_start(build, source, &options);
}

static void start_builds(Checker *checker)
{
    start(checker, &checker->debug, checker->cuda, COMPILE_DEBUG);
    if (!checker->options->grading)
        start(checker, &checker->resources, checker->cuda, COMPILE_RESOURCES);
    start(checker, &checker->optimised, checker->cuda, COMPILE_OPTIMISED);
    const char *text = checker->lab->reference_source;
    if (text) {
        g_autoptr(CudaSource) reference = cuda_source_new(text, strlen(text));
        start(checker, &checker->reference, reference, COMPILE_OPTIMISED);
    }
}

static void add_step(GArray *steps, Shape shape, TrialKind kind)
{
    for (guint i = 0; i < steps->len; i++) {
        const PlannedTrial *step = &g_array_index(steps, PlannedTrial, i);
        if (step->kind == kind && shape_compare(&step->shape, &shape) == 0)
            return;
    }
    const PlannedTrial step = { shape, kind };
    g_array_append_val(steps, step);
}

/* Smallest first, so that the first shape to fail is the one to report. */
static GArray *plan_steps(const Lab *lab, const CheckOptions *options)
{
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(PlannedTrial));
    if (options->shape) {
        add_step(steps, *options->shape, TRIAL_CHOSEN);
        return steps;
    }
    for (guint i = 0; i < lab->small_shapes->len; i++)
        add_step(steps, g_array_index(lab->small_shapes, Shape, i), TRIAL_SMALL);
    for (guint i = 0; i < lab->large_shapes->len; i++)
        add_step(steps, g_array_index(lab->large_shapes, Shape, i), TRIAL_LARGE);
    add_step(steps, lab->goal_shape, TRIAL_LARGE);

    const Shape *largest_small =
        &g_array_index(lab->small_shapes, Shape, lab->small_shapes->len - 1);
    uint64_t state = options->seed;
    for (guint i = 0; options->seed && i < lab->grading_shapes->len; i++) {
        const ShapeRange *range = &g_array_index(lab->grading_shapes, ShapeRange, i);
        const bool is_small = shape_compare(&range->high, largest_small) <= 0;
        add_step(steps, shape_range_draw(range, &state), is_small ? TRIAL_SMALL : TRIAL_LARGE);
    }
    g_array_sort(steps, shape_compare);
    return steps;
}

static void announce(const Checker *checker, const char *step, uint32_t done, uint32_t total)
{
    if (checker->options->progress)
        checker->options->progress(step, done, total, checker->options->progress_data);
}

/* When -G fails, the optimised build says whether the fault is the file's or only -G's. */
static gboolean explain_failed_build(Checker *checker, GError **error)
{
    GPtrArray *findings = checker->report->findings;
    if (checker->debug.result->outcome != COMPILE_ERROR) {
        build_add_errors(&checker->debug, findings);
        return TRUE;
    }
    if (!checker_wait(checker, &checker->optimised, error))
        return FALSE;
    build_add_errors(&checker->debug, findings);
    for (guint i = 0; checker->optimised.program && i < findings->len; i++)
        ((Finding *)findings->pdata[i])->kind = VERDICT_UNSUPPORTED;
    return TRUE;
}

static bool has_launcher(Checker *checker)
{
    GPtrArray *findings = checker->report->findings;
    if (launcher_find(checker->lab, checker->debug.program, checker->source, findings))
        return true;
    const Finding *why = findings->pdata[findings->len - 1];
    if (why->line == 0)
        checker->report->launcher = draft_launcher(checker->lab, checker->cuda);
    return false;
}

/* Nothing outranks the first two; and each further shape would use up another budget. */
static bool should_stop(const Checker *checker)
{
    const Verdict verdict = checker_verdict(checker);
    return verdict == VERDICT_COMPILE_ERROR || verdict == VERDICT_BAD_LAUNCH ||
           checker->failing_shapes[VERDICT_LIMIT_EXCEEDED].n_sizes || checker->was_cut_short;
}

static gboolean try_shapes(Checker *checker, const GArray *steps, GError **error)
{
    for (guint i = 0; i < steps->len && !should_stop(checker); i++) {
        const PlannedTrial *step = &g_array_index(steps, PlannedTrial, i);
        g_autofree char *name = shape_text(&step->shape);
        announce(checker, name, i + 1, steps->len + 2);
        if (!trial_run(checker, &step->shape, step->kind, error))
            return FALSE;
    }
    return TRUE;
}

/* This is the slowest compile. Only the author of a right kernel waits for it just to see figures.
 */
static gboolean ask_ptxas(Checker *checker, GError **error)
{
    const Verdict verdict = checker_verdict(checker);
    if (checker->debug.result->outcome != COMPILE_OK || verdict == VERDICT_COMPILE_ERROR)
        return TRUE;
    if ((checker->options->grading || verdict != VERDICT_PASS) && !resources_matter(checker))
        return TRUE;
    if (!checker->resources.job)
        start(checker, &checker->resources, checker->cuda, COMPILE_RESOURCES);
    if (!checker_wait(checker, &checker->resources, error))
        return FALSE;
    resources_judge(checker);
    return TRUE;
}

static gboolean run_checks(Checker *checker, GError **error)
{
    g_autoptr(GArray) steps = plan_steps(checker->lab, checker->options);
    announce(checker, "compiling", 0, steps->len + 2);
    start_builds(checker);
    if (!checker_wait(checker, &checker->debug, error))
        return FALSE;
    if (checker->debug.program ? has_launcher(checker) && !try_shapes(checker, steps, error)
                               : !explain_failed_build(checker, error))
        return FALSE;
    announce(checker, "counting registers", steps->len + 1, steps->len + 2);
    return ask_ptxas(checker, error) && !was_cancelled(checker->options->cancel, error);
}

/* Whoever asks for a larger shape is willing to wait for it. */
static double seconds_allowed(const Lab *lab, const Shape *shape, double asked)
{
    const double scale =
        lab_evaluate(lab, lab->budget, shape) / lab_evaluate(lab, lab->budget, &lab->goal_shape);
    return (asked > 0 ? asked : WATCHDOG_SECONDS) * MAX(1, scale);
}

Report *check_source(const Lab *lab, const char *source, const CheckOptions *options,
                     GError **error)
{
    const gint64 began = g_get_monotonic_time();
    const Shape *measured = options->shape ? options->shape : &lab->goal_shape;
    const Device *device = lab_device(lab, options->device, error);
    if (!device || !problem_lay_out(lab, measured, PROBLEM_MAX_BYTES, &(Problem){ 0 }, error))
        return NULL;
    g_auto(Checker) checker = {
        .lab = lab,
        .source = source,
        .options = options,
        .device = device,
        .measured_shape = *measured,
        .cuda = cuda_source_new(source, strlen(source)),
        .device_variables = host_rules_device_variables(source),
        .watchdog =
            watchdog_start(seconds_allowed(lab, measured, options->seconds), options->cancel),
        .report = g_new0(Report, 1),
        .right_shapes = g_ptr_array_new_with_free_func(g_free),
        .launches = g_array_new(FALSE, FALSE, sizeof(SeenLaunch)),
        .lines_run = g_array_new(FALSE, TRUE, sizeof(bool)),
    };
    Report *report = checker.report;
    report->lab = g_strdup(lab->id);
    report->findings = findings_new();
    if (!run_checks(&checker, error))
        return NULL;
    checker_conclude(&checker);
    report->run_seconds =
        (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC - report->compile_seconds;
    return g_steal_pointer(&checker.report);
}
