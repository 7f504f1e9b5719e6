/* Judges a lab's goals, which are expressions over what the interpreter counted. */
#include "grader/lab/checker.h"
#include "grader/lab/spec/scope.h"
#include "grader/lab/spec/shape.h"

#include <math.h>

/* Fills `scope` with all that a goal may name. Returns how many names come before the figures from
 * ptxas. */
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
void goals_judge(Checker *checker)
{
    const Lab *lab = checker->lab;
    Report *report = checker->report;
    bool counts = lab->n_goals && checker_verdict(checker) == VERDICT_PASS &&
                  shape_compare(&checker->measured_shape, &lab->goal_shape) == 0;
    if (counts &&
        (!report->measured_shape || (!report->resources.device && goals_use_resources(lab)))) {
        findings_add(report->findings, VERDICT_UNSUPPORTED, SEVERITY_ERROR, 0, NULL,
                     "The result is right, but warptutor could not measure the optimised code.");
        counts = false;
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
        if (counts && !result->met)
            findings_add(report->findings, VERDICT_GOAL_MISSED, SEVERITY_ERROR, 0, goal->advice,
                         "%s (%s).", goal->text, figures);
    }
}

/* ---- Work done by the launcher ----
 * The counters cover kernels only, so a launcher that did the work would meet goals for nothing. */

enum { BUSY_LAUNCHER = 20000 }; /* instructions; fewer is only setting up */

/* The problem's FLOPs, or the elements of its output if those are more. */
static double work_of(const Problem *problem)
{
    const Lab *lab = problem->lab;
    double work = lab_evaluate(lab, lab->flops, &problem->shape);
    for (uint32_t i = 0; i < lab->n_parameters; i++) {
        const ParameterRole role = lab->parameters[i].role;
        if (role == ROLE_OUTPUT || role == ROLE_INOUT)
            work = MAX(work, (double)(problem->arguments[i].rows * problem->arguments[i].columns));
    }
    return work;
}

void host_work_judge(Checker *checker, const Problem *problem, const Runtime *runtime,
                     uint32_t line)
{
    const SimtRun *run = runtime_device(runtime);
    const double work = work_of(problem);
    if ((double)simt_run_launcher_instructions(run) < MAX(work, BUSY_LAUNCHER))
        return;
    const SimtCounters kernels = simt_run_counters(run);
    Finding finding = { .kind = VERDICT_WRONG_RESULT,
                        .severity = SEVERITY_ERROR,
                        .line = line,
                        .message = "The launcher makes the output itself, and no kernel does.",
                        .advice = "Do the work in a __global__ kernel, and let solve launch it." };
    /* An instruction does at most four FLOPs. */
    if ((double)(kernels.thread_instructions + kernels.matrix_multiply_adds) >= work / 4) {
        /* A launcher that only checks the kernels' answer sends nothing to the device. */
        if (checker->lab->n_goals == 0 || !runtime_last_step(runtime, STEP_UPLOAD))
            return;
        finding.kind = VERDICT_UNSUPPORTED;
        finding.message = "The launcher does enough work to solve the problem by itself, and the "
                          "goals measure only kernels.";
    }
    checker_add(checker, &finding, NULL);
}
