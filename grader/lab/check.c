/* Carries out a check, in the order that check.h describes. */
#include "grader/lab/advice/advice.h"
#include "grader/lab/advice/draft.h"
#include "grader/lab/checker.h"
#include "grader/lab/launcher.h"
#include "grader/lab/problem/code.h"
#include "grader/lab/problem/random.h"
#include "grader/lab/spec/shape.h"

#include <math.h>
#include <string.h>

enum { MAX_OF_A_KIND = 8 }; /* findings */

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
    build_clear(&checker->reference_debug);
    build_clear(&checker->solution);
    cuda_source_free(checker->cuda);
    report_free(checker->report);
    mismatch_free(checker->mismatch);
    g_ptr_array_unref(checker->right_shapes);
    g_array_unref(checker->launches);
    g_array_unref(checker->lines_run);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Checker, checker_clear)

/* ---- Collecting findings ---- */

void checker_add(Checker *checker, const Finding *finding, const Shape *shape)
{
    GPtrArray *findings = checker->report->findings;
    guint alike = 0;
    for (guint i = 0; i < findings->len; i++) {
        const Finding *other = findings->pdata[i];
        if (other->kind == finding->kind && other->severity == finding->severity &&
            (findings_share_lines(other, finding) || ++alike == MAX_OF_A_KIND))
            return;
    }
    g_autofree char *words = shape ? lab_shape_words(checker->lab, shape) : NULL;
    g_autofree char *where = words ? g_strdup_printf("At %s: ", words) : g_strdup("");
    Finding *added = findings_add(findings, finding->kind, finding->severity, finding->line,
                                  finding->advice, "%s%s", where, finding->message);
    added->other_line = finding->other_line;
    added->facts = finding->facts;
    Shape *first = &checker->failing_shapes[finding->kind];
    if (shape && finding->severity == SEVERITY_ERROR && first->n_sizes == 0)
        *first = *shape;
}

Verdict checker_verdict(const Checker *checker)
{
    const Verdict verdict = findings_verdict(checker->report->findings);
    if (checker->mismatch && (verdict == VERDICT_PASS || verdict > VERDICT_WRONG_RESULT))
        return VERDICT_WRONG_RESULT;
    return verdict;
}

/* ---- Compiling, and running each shape ---- */

static void start(const Checker *checker, Build *build)
{
    const Lab *lab = checker->lab;
    g_autofree char *text = build == &checker->reference || build == &checker->reference_debug
                                ? g_strdup(lab->reference_source)
                            : build == &checker->solution ? lab_complete_source(lab, lab->solution)
                                                          : NULL;
    g_autoptr(CudaSource) provided = text ? cuda_source_new(text, strlen(text)) : NULL;
    const CudaSource *source = provided ? provided : checker->cuda;
    const CompileKind kind = build == &checker->debug || build == &checker->reference_debug
                                 ? COMPILE_DEBUG
                             : build == &checker->resources ? COMPILE_RESOURCES
                                                            : COMPILE_OPTIMISED;
    const CompileOptions options = {
        .kind = kind,
        .arch = kind == COMPILE_RESOURCES ? checker->device->arch : 0,
        .defines = provided ? NULL : checker->options->defines,
        .require_sandbox = checker->options->grading,
        .cancel = checker->options->cancel,
        .shared = provided ? NULL : checker->options->compiler,
    };
    build_start(build, source, &options);
}

gboolean checker_wait(Checker *checker, Build *build, GError **error)
{
    if (!build->job)
        start(checker, build);
    const gint64 began = g_get_monotonic_time();
    const gboolean finished = build_finish(build, error);
    checker->report->compile_seconds += (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC;
    return finished;
}

uint32_t checker_registers(const SimtFunction *kernel, void *data)
{
    Checker *checker = data;
    const bool is_built =
        !checker->failure && checker_wait(checker, &checker->resources, &checker->failure);
    return is_built ? build_registers(kernel, &checker->resources) : 0;
}

/* The builds that are sure to be needed compile side by side. */
static void start_builds(Checker *checker)
{
    start(checker, &checker->debug);
    lab_code_start(checker->lab->code);
    if (!checker->options->grading)
        start(checker, &checker->resources);
    start(checker, &checker->optimised);
    if (checker->lab->reference_source)
        start(checker, &checker->reference);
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

/* Reports why the -G build failed. If the same file builds with optimisation, it is valid CUDA that
 * we cannot check, and so unsupported. */
static gboolean explain_failed_build(Checker *checker, GError **error)
{
    GPtrArray *findings = checker->report->findings;
    if (checker->debug.result->outcome != COMPILE_ERROR || checker->debug.result->has_wrong_side) {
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

/* Where no lab was named, a draft that does not work is most likely for the wrong problem. */
static void point_to_exec(Checker *checker, Finding *why)
{
    g_autofree char *message = why->message;
    why->message = g_strconcat(
        message, " It has a main, so to run it as a whole program, use `warptutor exec`.", NULL);
    if (checker->lab->course_dir || g_strcmp0(why->advice, DRAFT_WORKS) == 0)
        return;
    g_clear_pointer(&checker->report->launcher, g_free);
    g_free(why->advice);
    why->advice = g_strdup(
        "To have it checked as a lab, name the lab with --lab; `warptutor list` shows them.");
}

static bool has_launcher(Checker *checker)
{
    GPtrArray *findings = checker->report->findings;
    if (launcher_find(checker->lab, &checker->debug, findings))
        return true;
    Finding *why = findings->pdata[findings->len - 1];
    if (why->line == 0)
        checker->report->launcher =
            draft_launcher(checker->lab, &checker->debug, checker->options, &why->advice);
    if (why->line == 0 && source_tokens_find(checker->cuda->tokens, "int main ("))
        point_to_exec(checker, why);
    return false;
}

/* No later shape can outrank a compile error or a bad launch. After a run has passed a limit, each
 * further shape would only use up another budget. */
static bool should_stop(const Checker *checker)
{
    const Verdict verdict = checker_verdict(checker);
    return verdict == VERDICT_COMPILE_ERROR || verdict == VERDICT_BAD_LAUNCH ||
           checker->failing_shapes[VERDICT_LIMIT_EXCEEDED].n_sizes || checker->was_cut_short;
}

static bool was_tried(const GArray *steps, const Shape *shape)
{
    for (guint i = 0; i < steps->len; i++)
        if (shape_compare(&g_array_index(steps, PlannedTrial, i).shape, shape) == 0)
            return true;
    return false;
}

static gboolean try_real_sizes(Checker *checker, const GArray *steps, GError **error)
{
    if (checker->options->shape || !checker->lab->needs_gpu_shapes || checker->was_cut_short)
        return TRUE;
    g_autoptr(GArray) shapes = g_array_copy(checker->lab->gpu_shapes);
    g_array_sort(shapes, shape_compare);
    for (guint i = 0; i < shapes->len && checker_verdict(checker) == VERDICT_PASS; i++) {
        const Shape *shape = &g_array_index(shapes, Shape, i);
        if (!was_tried(steps, shape) && !trial_real_size(checker, shape, error))
            return FALSE;
    }
    return TRUE;
}

/* A file can be right on a tiny shape only by the luck of its threads' order. If it is also wrong
 * in the usual order on another shape, then it is simply wrong, and the order is a side issue. */
static void prefer_plain_mismatch(Checker *checker)
{
    if (!checker->order_finding || !checker->mismatch)
        return;
    checker->order_finding->severity = SEVERITY_WARNING;
    if (checker_verdict(checker) != VERDICT_RACE)
        checker->failing_shapes[VERDICT_RACE] = (Shape){ 0 };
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
    prefer_plain_mismatch(checker);
    return try_real_sizes(checker, steps, error);
}

/* ptxas gives registers and spills, and is the slowest compile. Unless those can change the
 * verdict, it is waited for only to show them to a learner whose kernel is right. */
static gboolean ask_ptxas(Checker *checker, GError **error)
{
    const Verdict verdict = checker_verdict(checker);
    if (checker->debug.result->outcome != COMPILE_OK || verdict == VERDICT_COMPILE_ERROR)
        return TRUE;
    if ((checker->options->grading || verdict != VERDICT_PASS) && !resources_matter(checker))
        return TRUE;
    if (!checker_wait(checker, &checker->resources, error))
        return FALSE;
    resources_judge(checker);
    return TRUE;
}

static gboolean run_checks(Checker *checker, GError **error)
{
    g_autoptr(GArray) steps = plan_steps(checker->lab, checker->options);
    checker->n_planned = steps->len;
    announce(checker, "compiling", 0, steps->len + 2);
    start_builds(checker);
    if (!checker_wait(checker, &checker->debug, error))
        return FALSE;
    if (checker->debug.program ? has_launcher(checker) && !try_shapes(checker, steps, error)
                               : !explain_failed_build(checker, error))
        return FALSE;
    announce(checker, "counting registers", steps->len + 1, steps->len + 2);
    return ask_ptxas(checker, error);
}

/* ---- From the findings to a verdict and a score ---- */

static bool line_ran(const Checker *checker, uint32_t line)
{
    return line < checker->lines_run->len && g_array_index(checker->lines_run, bool, line);
}

/* Whether the line has no condition in it, so that all of it ran if any did. */
static bool is_unconditional(const char *source, uint32_t line)
{
    g_auto(GStrv) lines = g_strsplit(source, "\n", (int)line + 1);
    const char *text = line && line <= g_strv_length(lines) ? lines[line - 1] : "";
    return !g_regex_match_simple("\\b(if|else|for|while|case)\\b|[?&|]", text, G_REGEX_RAW, 0);
}

/* The interpreter never sees a constant subscript that is out of range, or a variable that nothing
 * sets, because the compiler folds both away even under -G. It does warn of them. Returns the fault
 * that a warning proves, or VERDICT_PASS. */
static Verdict proven_fault(const Checker *checker, const CompileDiagnostic *warning)
{
    if (strstr(warning->message, "subscript out of range") && line_ran(checker, warning->line) &&
        (checker->mismatch || is_unconditional(checker->cuda->text, warning->line)))
        return VERDICT_OUT_OF_BOUNDS;
    if (strstr(warning->message, "used before its value is set") && checker->mismatch)
        return VERDICT_UNINITIALISED_READ;
    return VERDICT_PASS;
}

static void add_compiler_warnings(Checker *checker)
{
    const CompileResult *result = checker->debug.result;
    for (guint i = 0; result->outcome == COMPILE_OK && i < result->diagnostics->len; i++) {
        const CompileDiagnostic *warning = result->diagnostics->pdata[i];
        const Verdict fault = proven_fault(checker, warning);
        g_autofree char *message = g_strconcat("The compiler warns: ", warning->message, NULL);
        const Finding finding = {
            .kind = fault == VERDICT_PASS ? VERDICT_COMPILE_ERROR : fault,
            .severity = fault == VERDICT_PASS ? SEVERITY_WARNING : SEVERITY_ERROR,
            .line = warning->line,
            .message = message,
        };
        checker_add(checker, &finding, NULL);
    }
}

/* A wrong result is reported only when no fault, such as a race, could have caused it. */
static void add_mismatch(Checker *checker)
{
    Mismatch *mismatch = checker->mismatch;
    if (!mismatch || checker_verdict(checker) != VERDICT_WRONG_RESULT)
        return;
    g_autofree char *words = lab_shape_words(checker->lab, &checker->mismatch_shape);
    GPtrArray *findings = checker->report->findings;
    findings_add(findings, VERDICT_WRONG_RESULT, SEVERITY_ERROR, checker->mismatch_line,
                 mismatch->advice, "At %s: %s", words, mismatch->message)
        ->other_line = checker->mismatch_launch_line;
    g_ptr_array_insert(findings, 0, g_ptr_array_steal_index(findings, findings->len - 1));
    checker->report->pattern = g_strdup(mismatch->pattern);
    checker->report->map = g_steal_pointer(&mismatch->map);
}

static gint by_importance(gconstpointer a, gconstpointer b)
{
    const Finding *first = *(const Finding *const *)a, *second = *(const Finding *const *)b;
    if (first->severity != second->severity)
        return first->severity < second->severity ? -1 : 1;
    return (gint)first->kind - (gint)second->kind;
}

static char *compiler_log(const GPtrArray *findings)
{
    GString *log = g_string_new(NULL);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->kind == VERDICT_COMPILE_ERROR && finding->severity == SEVERITY_ERROR)
            g_string_append_printf(log, "line %u: %s\n", finding->line, finding->message);
    }
    return g_string_free(log, log->len == 0);
}

static bool met_limit(const Build *build)
{
    return build->result && build->result->outcome == COMPILE_LIMIT;
}

static void score(Checker *checker)
{
    const bool may_be_our_shortage = checker->was_cut_short || met_limit(&checker->debug) ||
                                     met_limit(&checker->optimised) ||
                                     met_limit(&checker->resources);
    const Lab *lab = checker->lab;
    Report *report = checker->report;
    g_autoptr(GArray) tokens = supplied_own_tokens(checker);
    report->origin = check_origin(lab, tokens);
    if (report->verdict == VERDICT_GOAL_MISSED && lab->starter_verdict == VERDICT_GOAL_MISSED &&
        check_is_renamed_starter(lab, tokens))
        report->origin = ORIGIN_STARTER;
    report->max_score = lab->points;
    if (report->verdict == VERDICT_PASS)
        report->score = lab->points;
    if (report->verdict == VERDICT_GOAL_MISSED && report->origin != ORIGIN_STARTER)
        report->score = lab->points * lab->right_share;
    report->needs_review =
        report->verdict == VERDICT_UNSUPPORTED || (report->verdict == VERDICT_LIMIT_EXCEEDED &&
                                                   (may_be_our_shortage || checker->is_only_slow));
}

static gboolean conclude(Checker *checker, GError **error)
{
    Report *report = checker->report;
    add_compiler_warnings(checker);
    if (!goals_judge(checker, error) || was_cancelled(checker->options->cancel, error))
        return FALSE;
    if (checker->was_cut_short)
        findings_add(report->findings, VERDICT_LIMIT_EXCEEDED, SEVERITY_ERROR, 0, NULL,
                     "The check was stopped, because it took too many seconds.");
    if (checker->is_only_slow && checker_verdict(checker) == VERDICT_LIMIT_EXCEEDED)
        findings_add(report->findings, VERDICT_LIMIT_EXCEEDED, SEVERITY_WARNING, 0, NULL,
                     "The file is right on the smaller shapes and may only be wasteful, so it gets "
                     "no score here. In grading, the instructor reviews it.");
    add_mismatch(checker);
    g_ptr_array_sort(report->findings, by_importance);
    report->verdict = findings_verdict(report->findings);
    if (checker->failing_shapes[report->verdict].n_sizes)
        report->failing_shape = shape_text(&checker->failing_shapes[report->verdict]);
    g_ptr_array_add(checker->right_shapes, NULL);
    report->shapes = (char **)g_ptr_array_steal(checker->right_shapes, NULL);
    if (report->verdict == VERDICT_PASS || report->verdict == VERDICT_GOAL_MISSED)
        report->unlaunched = resources_unlaunched(checker);
    report->compiler = g_strdup(checker->debug.result->compiler);
    report->compiler_log = compiler_log(report->findings);
    score(checker);
    if (!checker->options->overlooked && !checker->options->n_barriers_added)
        advice_give(checker);
    supplied_place_findings(checker);
    return partial_credit_give(checker, error);
}

static gboolean hand_over_build(Checker *checker, GError **error)
{
    if (!checker->options->optimised)
        return TRUE;
    if (!checker_wait(checker, &checker->optimised, error))
        return FALSE;
    *checker->options->optimised = checker->optimised;
    checker->optimised = (Build){ 0 };
    return TRUE;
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
    if (!device || !problem_lay_out(lab, measured, 0, PROBLEM_MAX_BYTES, &(Problem){ 0 }, error))
        return NULL;
    g_autofree char *whole = lab_complete_source(lab, source);
    g_auto(Checker) checker = {
        .lab = lab,
        .options = options,
        .device = device,
        .measured_shape = *measured,
        .unstable_share = NAN,
        .cuda = cuda_source_new(whole, strlen(whole)),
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
    if (!run_checks(&checker, error) || !conclude(&checker, error) ||
        !hand_over_build(&checker, error))
        return NULL;
    report->run_seconds =
        (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC - report->compile_seconds;
    return g_steal_pointer(&checker.report);
}
