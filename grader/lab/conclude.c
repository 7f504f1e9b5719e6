/* From all that the shapes showed to one verdict and a score. */
#include "grader/lab/checker.h"
#include "grader/lab/report/page.h"
#include "grader/lab/spec/scope.h"
#include "grader/lab/spec/shape.h"

#include <math.h>
#include <string.h>

static bool line_ran(const Checker *checker, uint32_t line)
{
    return line < checker->lines_run->len && g_array_index(checker->lines_run, bool, line);
}

/* Whether running the line means running all of it. */
static bool is_unconditional(const char *source, uint32_t line)
{
    g_auto(Page) page = page_open("", source, NULL, NULL);
    g_autofree char *text = page_source_line(&page, line, G_MAXINT);
    return !g_regex_match_simple("\\b(if|else|for|while|case)\\b|[?&|]", text, 0, 0);
}

/* Even -G folds a constant subscript, and a variable that nothing sets, before the interpreter can
 * see them; the compiler warns of both. Returns the fault that a warning proves, or VERDICT_PASS.
 */
static Verdict proven_fault(const Checker *checker, const CompileDiagnostic *warning)
{
    if (strstr(warning->message, "subscript out of range") && line_ran(checker, warning->line) &&
        (checker->mismatch || is_unconditional(checker->source, warning->line)))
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

/* A wrong result is left out when there is a fault to cause it. */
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

/* Returns how many of its names are not about resources. */
static guint goal_scope(Scope *scope, const Lab *lab, const Shape *shape, const Report *report)
{
    scope_add_shape(scope, lab, shape);
    scope_add_counters(scope, report->measured_shape ? &report->counters : NULL, report->flops);
    const guint count = scope->count;
    scope_add_resources(scope, &report->resources);
    return count;
}

bool goals_use_resources(const Lab *lab)
{
    Scope scope = { 0 };
    const guint others = goal_scope(&scope, lab, &lab->goal_shape, &(Report){ 0 });
    for (uint32_t i = 0; i < lab->n_goals; i++)
        if (scope_uses_after(&scope, others, lab->goals[i].measure))
            return true;
    return false;
}

/* Goals are set for the goal shape, so on any other they are shown and not marked. */
static void judge_goals(Checker *checker)
{
    const Lab *lab = checker->lab;
    Report *report = checker->report;
    bool marks = lab->n_goals && checker_verdict(checker) == VERDICT_PASS &&
                 shape_compare(&checker->measured_shape, &lab->goal_shape) == 0;
    if (marks &&
        (!report->measured_shape || (!report->resources.device && goals_use_resources(lab)))) {
        findings_add(report->findings, VERDICT_UNSUPPORTED, SEVERITY_ERROR, 0, NULL,
                     "The result is right, but warptutor could not measure the optimised code.");
        marks = false;
    }
    Scope scope = { 0 };
    goal_scope(&scope, lab, &checker->measured_shape, report);
    report->goals = g_new(GoalResult, lab->n_goals);
    for (; report->n_goals < lab->n_goals; report->n_goals++) {
        const LabGoal *goal = &lab->goals[report->n_goals];
        GoalResult *result = &report->goals[report->n_goals];
        const double value = scope_evaluate(&scope, goal->measure), slack = 1e-9 * fabs(value);
        *result = (GoalResult){ g_strdup(goal->text), value, goal->at_least, goal->at_most,
                                value + slack >= goal->at_least && value - slack <= goal->at_most };
        g_autofree char *figures = goal_result_text(result);
        if (marks && !result->met)
            findings_add(report->findings, VERDICT_GOAL_MISSED, SEVERITY_ERROR, 0, goal->advice,
                         "%s (%s).", goal->text, figures);
    }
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

static bool timed_out(const Build *build)
{
    return build->result && build->result->outcome == COMPILE_TIME_LIMIT;
}

static void score(Checker *checker)
{
    const bool ran_out_of_time =
        checker->was_cut_short || timed_out(&checker->debug) || timed_out(&checker->optimised);
    const Lab *lab = checker->lab;
    Report *report = checker->report;
    report->origin = check_origin(lab, checker->source);
    if (report->verdict == VERDICT_GOAL_MISSED && lab->starter_verdict == VERDICT_GOAL_MISSED &&
        check_is_renamed_starter(lab, checker->source))
        report->origin = ORIGIN_STARTER;
    report->max_score = lab->points;
    if (report->verdict == VERDICT_PASS)
        report->score = lab->points;
    if (report->verdict == VERDICT_GOAL_MISSED && report->origin != ORIGIN_STARTER)
        report->score = lab->points * lab->right_share;
    report->needs_review = report->verdict == VERDICT_UNSUPPORTED ||
                           (report->verdict == VERDICT_LIMIT_EXCEEDED && ran_out_of_time);
}

void checker_conclude(Checker *checker)
{
    Report *report = checker->report;
    if (checker->was_cut_short)
        findings_add(report->findings, VERDICT_LIMIT_EXCEEDED, SEVERITY_ERROR, 0,
                     "Look for a loop that runs far longer than it should, or for work that every "
                     "thread repeats.",
                     "The check was stopped, because it took too many seconds.");
    host_rules_explain(checker);
    add_compiler_warnings(checker);
    add_mismatch(checker);
    judge_goals(checker);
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
}
