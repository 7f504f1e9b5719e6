/* Judges a lab's goals, which are expressions over what the interpreter counted.
 *
 * A good goal is a ceiling on totals, which added work can only make worse. It is measured at the
 * goal shape, and again at a hidden shape, so that a file cannot be good at one shape alone.
 *
 * An author may also set a goal that more work can help, such as a ratio of two counters. So every
 * goal must hold without the launches whose results nothing used. And a file that meets one only by
 * doing far more of something than the lab's solution does is left for the instructor. */
#include "grader/lab/checker.h"
#include "grader/lab/problem/random.h"
#include "grader/lab/spec/shape.h"

#include <math.h>

/* At a hidden shape a limit is this much easier, so that no design fails by the luck of a draw. */
static const double HIDDEN_SLACK = 1.5;

enum {
    ORDINARY_EXCESS = 2,       /* a design may do this many times the solution's work */
    CHEAP_TO_DOUBLE = 4000000, /* warp instructions at the goal shape */
};

#define AS_OFFSET(name) offsetof(SimtCounters, name),
static const size_t counter_offsets[] = { SIMT_COUNTERS(AS_OFFSET) };
#define COUNTER(counters, index) G_STRUCT_MEMBER(uint64_t, counters, counter_offsets[index])

static bool goal_uses(const Lab *lab, const LabGoal *goal, const char *names)
{
    Scope scope = { 0 };
    scope_add_work(&scope, lab, &(Work){ 0 }, &(Resources){ 0 });
    return scope_uses(&scope, goal->measure, names);
}

static bool goals_use(const Lab *lab, const char *names)
{
    for (uint32_t i = 0; i < lab->n_goals; i++)
        if (goal_uses(lab, &lab->goals[i], names))
            return true;
    return false;
}

bool goals_use_resources(const Lab *lab)
{
    return goals_use(lab, "registers spill_bytes shared_bytes occupancy");
}

/* ---- One goal ---- */

static double measure(const Lab *lab, const LabGoal *goal, const Work *work,
                      const Resources *resources)
{
    Scope scope = { 0 };
    scope_add_work(&scope, lab, work, resources);
    return scope_evaluate(&scope, goal->measure);
}

/* How far a value lies outside the goal's limits; negative within them. */
static double shortfall(const LabGoal *goal, double value)
{
    return MAX(goal->at_least - value, value - goal->at_most);
}

static bool is_met(const LabGoal *goal, double value, double slack)
{
    const double low = MIN(goal->at_least / slack, goal->at_least * slack);
    const double high = MAX(goal->at_most / slack, goal->at_most * slack);
    const double rounding = 1e-9 * fabs(value);
    return value + rounding >= low && value - rounding <= high;
}

bool goals_are_met(const Lab *lab, const Work *work, const Resources *resources)
{
    for (const LabGoal *goal = lab->goals; goal < lab->goals + lab->n_goals; goal++)
        if (!is_met(goal, measure(lab, goal, work, resources), 1))
            return false;
    return true;
}

/* The goal's measure. It is taken without the idle launches if it is met only thanks to them. */
static double value_of(const Checker *checker, const LabGoal *goal, const Work *work)
{
    const Resources *resources = &checker->report->resources;
    const double value = measure(checker->lab, goal, work, resources);
    if (!work->idle.warp_instructions || !is_met(goal, value, 1))
        return value;
    Work useful = *work;
    for (gsize i = 0; i < G_N_ELEMENTS(counter_offsets); i++)
        COUNTER(&useful.counters, i) -= MIN(COUNTER(&useful.counters, i), COUNTER(&work->idle, i));
    const double without = measure(checker->lab, goal, &useful, resources);
    return is_met(goal, without, 1) ? value : without;
}

/* The worst that the measure becomes when some of the counters are cut down to their `caps`. */
static double value_under_caps(const Lab *lab, const LabGoal *goal, Work work,
                               const SimtCounters *caps, const Resources *resources)
{
    double worst = measure(lab, goal, &work, resources);
    for (gsize i = 0; i < G_N_ELEMENTS(counter_offsets); i++) {
        const uint64_t count = COUNTER(&work.counters, i);
        if (count <= COUNTER(caps, i))
            continue;
        COUNTER(&work.counters, i) = COUNTER(caps, i);
        const double value = measure(lab, goal, &work, resources);
        if (shortfall(goal, value) > shortfall(goal, worst))
            worst = value;
        else
            COUNTER(&work.counters, i) = count;
    }
    return worst;
}

/* Tries whether doing half as much of something, or none of it, makes the measure worse. */
bool goal_rewards_work(const Lab *lab, const LabGoal *goal)
{
    const Resources resources = { .device = "", .registers = 32, .occupancy = 1 };
    Work work = { lab->goal_shape, .is_counted = true };
    SimtCounters halves = { 0 };
    for (gsize i = 0; i < G_N_ELEMENTS(counter_offsets); i++) {
        COUNTER(&halves, i) = 1000;
        COUNTER(&work.counters, i) = 2000;
    }
    const double whole = measure(lab, goal, &work, &resources);
    const double with_half = value_under_caps(lab, goal, work, &halves, &resources);
    const double with_none = value_under_caps(lab, goal, work, &(SimtCounters){ 0 }, &resources);
    return !isnan(whole) && (with_half != whole || with_none != whole);
}

/* ---- Measuring ---- */

/* Whether the file may still earn something for its goals. Where each has points of its own, those
 * that are met must be tested in full even though another is missed. */
static bool is_passing(const Checker *checker)
{
    const Verdict verdict = checker_verdict(checker);
    return !checker->was_cut_short &&
           (verdict == VERDICT_PASS ||
            (verdict == VERDICT_GOAL_MISSED && checker->lab->credit.goal_points));
}

static void refuse_to_judge(Checker *checker)
{
    findings_add(checker->report->findings, VERDICT_UNSUPPORTED, SEVERITY_ERROR, 0, NULL,
                 "The result is right, but warptutor could not measure the optimised code.");
}

/* A launcher may copy its arrays once, and a kernel may take tickets or read a small table, without
 * losing the intensity that its design has. */
static void forgive_one_pass(const Lab *lab, Work *work)
{
    Problem problem;
    problem_lay_out(lab, &work->shape, 0, UINT64_MAX, &problem, NULL);
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < lab->n_parameters; i++)
        bytes += problem.arguments[i].size;
    work->counters.other_read_bytes -= MIN(work->counters.other_read_bytes, bytes);
    work->counters.copied_bytes -= MIN(work->counters.copied_bytes, bytes);
}

/* ptxas keeps in registers some arrays that are still in local memory in the PTX that we run. If it
 * leaves no kernel a stack frame, there are no local accesses. */
static gboolean forgive_promoted_arrays(Checker *checker, Work *work, GError **error)
{
    if (!work->counters.local_bytes || !goals_use(checker->lab, "local_bytes local_load_bytes"))
        return TRUE;
    if (!checker_wait(checker, &checker->resources, error))
        return FALSE;
    const CompileResult *result = checker->resources.result;
    if (result->outcome != COMPILE_OK)
        refuse_to_judge(checker);
    for (guint i = 0; result->outcome == COMPILE_OK && i < result->kernels->len; i++)
        if (((const KernelResources *)result->kernels->pdata[i])->stack_bytes)
            return TRUE;
    work->counters.local_bytes = work->counters.local_load_bytes = 0;
    return TRUE;
}

static gboolean forgive(Checker *checker, Work *work, GError **error)
{
    forgive_one_pass(checker->lab, work);
    return forgive_promoted_arrays(checker, work, error);
}

static bool reads_shared_memory(const SimtCounters *counters)
{
    return counters->shared_load_requests || counters->shared_atomics;
}

/* Shared memory is used if the result goes wrong when it forgets what it is given. No access that
 * is only for show can pass that test. */
static gboolean test_use_of_shared_memory(Checker *checker, Work *work, GError **error)
{
    Work forgetful = { .shape = work->shape, .is_right = true };
    if (reads_shared_memory(&work->counters) &&
        !trial_measure(checker, &checker->optimised, true, &forgetful, error))
        return FALSE;
    work->uses_shared_memory = !forgetful.is_right;
    return TRUE;
}

/* What the lab's solution does at work->shape. */
static gboolean measure_solution(Checker *checker, Work *work, GError **error)
{
    if (!trial_measure(checker, &checker->solution, false, work, error))
        return FALSE;
    forgive_one_pass(checker->lab, work);
    work->uses_shared_memory = reads_shared_memory(&work->counters);
    return TRUE;
}

/* ---- The hidden shape ---- */

/* The draw starts from the file's text, so a file that is edited to suit one shape gets another. */
static Shape draw_hidden_shape(const Checker *checker)
{
    const GArray *ranges = checker->lab->hidden_shapes;
    uint64_t state = g_str_hash(checker->cuda->text) ^ checker->options->seed;
    const guint index = (guint)(random_next(&state) % ranges->len);
    return shape_range_draw(&g_array_index(ranges, ShapeRange, index), &state);
}

static void miss_at(Checker *checker, uint32_t index, const Shape *shape, double value)
{
    GoalResult *result = &checker->report->goals[index];
    if (!result->met)
        return;
    result->value = value;
    result->met = false;
    g_autofree char *figures = goal_result_text(result);
    g_autofree char *here = shape_text(shape), *published = shape_text(&checker->lab->goal_shape);
    findings_add(
        checker->report->findings, VERDICT_GOAL_MISSED, SEVERITY_ERROR, 0,
        "The goals are measured at more than one shape, so the design must serve other sizes too.",
        "%s: met at %s, but not at %s (%s).", result->text, published, here, figures);
}

static gboolean judge_hidden_shape(Checker *checker, const Work *published, GError **error)
{
    Work work = { .shape = draw_hidden_shape(checker) };
    if (!trial_measure(checker, &checker->optimised, false, &work, error) ||
        !forgive(checker, &work, error))
        return FALSE;
    /* Only a whole trial can say what is wrong. */
    if (!work.is_right && !checker->was_cut_short &&
        !trial_run(checker, &work.shape, TRIAL_LARGE, error))
        return FALSE;
    if (!is_passing(checker) || !work.is_counted)
        return TRUE;
    work.uses_shared_memory = published->uses_shared_memory && reads_shared_memory(&work.counters);
    for (uint32_t i = 0; i < checker->lab->n_goals; i++) {
        const double value = value_of(checker, &checker->lab->goals[i], &work);
        if (!is_met(&checker->lab->goals[i], value, HIDDEN_SLACK))
            miss_at(checker, i, &work.shape, value);
    }
    return TRUE;
}

/* Whether the solution shows that the goal means the same at both its shapes. */
static bool holds_at_any_size(const Checker *checker, const LabGoal *goal, const Work solution[2])
{
    const double small = value_of(checker, goal, &solution[0]);
    const double large = value_of(checker, goal, &solution[1]);
    return solution[1].is_right && fabs(large - small) <= 0.1 * fabs(small) &&
           (small != 0 || goal->at_most == 0);
}

/* A lab that names no hidden shapes gets its goal shape with every size doubled, which keeps any
 * alignment that a kernel may rely on. Its author has promised nothing about that shape, so a file
 * or a reference kernel that fails there is simply not measured. */
static gboolean judge_doubled_shape(Checker *checker, const Work *published, GError **error)
{
    const Lab *lab = checker->lab;
    Work work = { .shape = lab->goal_shape };
    for (uint32_t i = 0; i < work.shape.n_sizes; i++)
        work.shape.sizes[i] *= 2;
    if (!lab->solution || published->counters.warp_instructions > CHEAP_TO_DOUBLE ||
        !trial_measure(checker, &checker->optimised, false, &work, NULL) || !work.is_right)
        return TRUE;
    if (!forgive(checker, &work, error))
        return FALSE;
    work.uses_shared_memory = published->uses_shared_memory;
    Work solution[2] = { { .shape = lab->goal_shape }, { .shape = work.shape } };
    for (uint32_t i = 0; i < lab->n_goals; i++) {
        const double value = value_of(checker, &lab->goals[i], &work);
        if (is_met(&lab->goals[i], value, HIDDEN_SLACK))
            continue;
        for (int s = 0; s < 2; s++)
            if (!solution[s].is_counted && !measure_solution(checker, &solution[s], error))
                return FALSE;
        if (holds_at_any_size(checker, &lab->goals[i], solution))
            miss_at(checker, i, &work.shape, value);
    }
    return TRUE;
}

/* ---- Goals that more work can help ---- */

/* How much of each kind of work may count towards a goal. The solution says nothing about a kind
 * that it does not do, and shared memory that the result does not need counts for nothing. */
static SimtCounters caps_for(const Work *work, const Work *solution)
{
    SimtCounters caps = solution->counters;
    for (gsize i = 0; i < G_N_ELEMENTS(counter_offsets); i++)
        COUNTER(&caps, i) = COUNTER(&caps, i) ? ORDINARY_EXCESS * COUNTER(&caps, i) : UINT64_MAX;
    if (!work->uses_shared_memory)
        caps.shared_load_requests = caps.shared_load_bytes = caps.shared_store_requests =
            caps.shared_store_bytes = 0;
    return caps;
}

static gboolean judge_excess(Checker *checker, Work work, GError **error)
{
    const Lab *lab = checker->lab;
    Work solution = { .shape = lab->goal_shape };
    for (const LabGoal *goal = lab->goals; goal < lab->goals + lab->n_goals; goal++) {
        if (!lab->solution || !checker->report->goals[goal - lab->goals].met ||
            !goal_rewards_work(lab, goal))
            continue;
        if (!solution.is_counted && !(measure_solution(checker, &solution, error) &&
                                      test_use_of_shared_memory(checker, &work, error)))
            return FALSE;
        const SimtCounters caps = caps_for(&work, &solution);
        const double value = value_under_caps(lab, goal, work, &caps, &checker->report->resources);
        if (solution.is_right && !is_met(goal, value, 1))
            findings_add(checker->report->findings, VERDICT_UNSUPPORTED, SEVERITY_ERROR, 0, NULL,
                         "%s: this is met only through work that the result does not seem to need, "
                         "so warptutor cannot tell whether the design meets it.",
                         goal->text);
    }
    return TRUE;
}

/* ---- All the goals ---- */

static const char *advice_on(const Checker *checker, const LabGoal *goal, const Work *work)
{
    uint32_t threads = 0;
    for (guint i = 0; i < checker->launches->len; i++) {
        const SeenLaunch *launch = &g_array_index(checker->launches, SeenLaunch, i);
        threads = launch->is_measured ? MAX(threads, launch->threads) : threads;
    }
    Scope scope = { 0 };
    scope_add_work(&scope, checker->lab, work, &checker->report->resources);
    scope_add(&scope, "block_threads", threads);
    for (const GoalCause *cause = goal->causes; cause < goal->causes + goal->n_causes; cause++)
        if (fabs(scope_evaluate(&scope, cause->when)) > 0)
            return cause->advice;
    return goal->advice;
}

static void fill_results(Checker *checker, const Work *work, bool are_marked)
{
    const Lab *lab = checker->lab;
    Report *report = checker->report;
    report->goals = g_new(GoalResult, lab->n_goals);
    for (; report->n_goals < lab->n_goals; report->n_goals++) {
        const LabGoal *goal = &lab->goals[report->n_goals];
        GoalResult *result = &report->goals[report->n_goals];
        const double value = value_of(checker, goal, work);
        *result = (GoalResult){ g_strdup(goal->text),   value,
                                goal->at_least,         goal->at_most,
                                is_met(goal, value, 1), goal->is_percentage };
        g_autofree char *figures = goal_result_text(result);
        if (are_marked && !result->met)
            findings_add(report->findings, VERDICT_GOAL_MISSED, SEVERITY_ERROR, 0,
                         advice_on(checker, goal, work), "%s (%s).", goal->text, figures);
    }
}

/* At a shape that the user chose, other than the goal shape, goals are shown and not marked. */
gboolean goals_judge(Checker *checker, GError **error)
{
    const Lab *lab = checker->lab;
    const Report *report = checker->report;
    if (lab->n_goals == 0)
        return TRUE;
    Work work = { .shape = checker->measured_shape,
                  .is_counted = report->measured_shape != NULL,
                  .counters = report->counters,
                  .idle = checker->idle,
                  .uses_shared_memory = reads_shared_memory(&report->counters) };
    const bool is_goal_shape = shape_compare(&work.shape, &lab->goal_shape) == 0;
    if (is_passing(checker) && is_goal_shape &&
        (!work.is_counted || (!report->resources.device && goals_use_resources(lab))))
        refuse_to_judge(checker);
    if (is_passing(checker) && work.is_counted) {
        if (!forgive(checker, &work, error))
            return FALSE;
        if (goals_use(lab, "uses_shared_memory") &&
            !test_use_of_shared_memory(checker, &work, error))
            return FALSE;
    }
    fill_results(checker, &work, is_passing(checker) && is_goal_shape);
    if (!is_passing(checker) || checker->options->shape)
        return TRUE;
    if (!(lab->hidden_shapes->len ? judge_hidden_shape : judge_doubled_shape)(checker, &work,
                                                                              error))
        return FALSE;
    return !is_passing(checker) || judge_excess(checker, work, error);
}

/* ---- Work done by the launcher ----
 * The counters cover kernels only, so a launcher that did the work would meet goals for nothing. */

enum {
    BUSY_LAUNCHER = 20000, /* instructions; fewer is only setting up */
    FEW_BYTES = 8192,      /* such as the partial sums of a reduction */
};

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
    const double own = (double)simt_run_launcher_instructions(run);
    if (own < MAX(work / 16, BUSY_LAUNCHER))
        return;
    const SimtCounters kernels = simt_run_counters(run);
    Finding finding = { .kind = VERDICT_WRONG_RESULT,
                        .severity = SEVERITY_ERROR,
                        .line = line,
                        .message = "The launcher makes the output itself, and no kernel does.",
                        .advice = "Do the work in a __global__ kernel, and let solve launch it." };
    const SimtCounters idle = simt_run_idle_counters(run);
    const double useful = (double)(kernels.thread_instructions + kernels.matrix_multiply_adds) -
                          (double)(idle.thread_instructions + idle.matrix_multiply_adds);
    /* An instruction does at most four FLOPs. */
    if (useful >= work / 4) {
        /* A launcher that only times the kernels takes no data from the device, and one that only
         * checks their answer sends nothing back. A lab may also judge the launcher by a goal. */
        if (checker->lab->n_goals == 0 || goals_use(checker->lab, "host_access_bytes") ||
            kernels.copied_bytes < FEW_BYTES || !runtime_last_step(runtime, STEP_UPLOAD))
            return;
        finding.kind = VERDICT_UNSUPPORTED;
        finding.message =
            "The launcher does enough work to solve part of the problem by itself, and "
            "the goals measure only kernels.";
    } else if (own < work) {
        return;
    }
    checker_add(checker, &finding, NULL);
}
