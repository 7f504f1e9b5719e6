/* Runs a learner's file on one shape, and judges what comes out.
 *
 * There are two builds to run. The -G build follows the source line by line, so it shows every
 * fault, but it is slow; it runs the small shapes. The optimised build runs the large ones, and is
 * the one whose counters are kept. */
#include "base/error.h"
#include "grader/lab/checker.h"
#include "grader/lab/launcher.h"
#include "grader/lab/problem/oracle.h"
#include "grader/lab/real_size.h"
#include "grader/lab/spec/shape.h"

#include <math.h>

enum {
    DEBUG_BUDGET_FACTOR = 32, /* -G takes some ten times the instructions; leave room */
    SHORT_RUN = 1000000,      /* instructions */
    SCHEDULE_BUDGET_FACTOR = 3,
    WARP_ALLOWANCE = 128,     /* instructions for each warp of a large grid */
    SLOWEST_INSTRUCTION = 64, /* what a scattered access may cost of the budget */
    FEW_ELEMENTS = 4,
    MAX_KEPT_OUTPUT = 8192,
};

/* A problem's right outputs, as arrays of Expected. Each step is taken only when it is needed, and
 * then serves every run on that problem. */
typedef struct {
    GPtrArray *outputs; /* as from oracle_strict_outputs, unless they are settled */
    GPtrArray *others;  /* from the reference kernel's -G build */
    bool are_settled;
} Answers;

static void answers_clear(Answers *answers)
{
    g_clear_pointer(&answers->outputs, g_ptr_array_unref);
    g_clear_pointer(&answers->others, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Answers, answers_clear)

typedef struct {
    Checker *checker;
    const Problem *problem;
    Answers *answers;
    TrialKind kind;
    uint64_t budget;  /* for optimised code */
    bool is_measured; /* this is the shape whose counters the report shows */
    SimtSchedule schedule;
} Trial;

typedef struct {
    Runtime *runtime;
    const SimtRun *run; /* its device */
    uint64_t arguments[LAB_MAX_PARAMETERS];
    const GPtrArray *findings;
    Verdict verdict; /* before any comparison */
    uint32_t solve_line;
} TrialRun;

static void attempt_clear(TrialRun *attempt)
{
    g_clear_pointer(&attempt->runtime, runtime_free);
    attempt->run = NULL;
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TrialRun, attempt_clear)

static void note_lines_run(GArray *lines_run, const SimtRun *run)
{
    uint32_t n_lines;
    const SimtCounters *lines = simt_run_line_counters(run, &n_lines);
    g_array_set_size(lines_run, MAX(lines_run->len, n_lines));
    for (uint32_t line = 0; line < n_lines; line++)
        g_array_index(lines_run, bool, line) |= lines[line].warp_instructions > 0;
}

/* Waits for a build, and calls its solve. If there is none to call, leaves
 * `attempt->run` NULL and adds the reasons to `obstacles`. */
static gboolean attempt_call(Checker *checker, Build *build, const Problem *problem,
                             SimtOptions options, TrialRun *attempt, GPtrArray *obstacles,
                             GError **error)
{
    attempt_clear(attempt);
    attempt->verdict = VERDICT_UNSUPPORTED;
    if (!checker_wait(checker, build, error))
        return FALSE;
    build_add_errors(build, obstacles);
    const SimtFunction *solve =
        build->program ? launcher_find(checker->lab, build, obstacles) : NULL;
    if (!solve)
        return TRUE;
    options.threads = checker->options->threads;
    attempt->runtime = problem_run(problem, build->program, solve, &options, attempt->arguments);
    attempt->run = runtime_device(attempt->runtime);
    attempt->findings = simt_run_findings(attempt->run);
    attempt->verdict = findings_verdict(attempt->findings);
    attempt->solve_line = solve->line;
    if (checker->failure) {
        g_propagate_error(error, g_steal_pointer(&checker->failure));
        return FALSE;
    }
    return !was_cancelled(checker->options->cancel, error);
}

SimtOptions trial_options(Checker *checker, uint64_t budget, uint64_t slowness)
{
    SimtOptions options = device_run_options(checker->device);
    options.max_instructions = budget;
    options.warp_allowance = (uint32_t)(WARP_ALLOWANCE * slowness);
    options.overlooked = checker->options->overlooked;
    options.registers_of = checker_registers;
    options.registers_data = checker;
    options.cancel = watchdog_flag(checker->watchdog);
    return options;
}

/* Runs the learner's file. Leaves `attempt->run` NULL, having added why, if it cannot be run. */
static gboolean attempt_make(const Trial *trial, Build *build, uint64_t budget, TrialRun *attempt,
                             GError **error)
{
    Checker *checker = trial->checker;
    SimtOptions options = trial_options(checker, budget, budget / trial->budget);
    options.schedule = trial->schedule;
    /* A race takes the interpreter's slow pass, and once one is known another changes no mark. */
    options.ends_at_race = checker->options->grading && trial->kind == TRIAL_LARGE &&
                           checker_verdict(checker) == VERDICT_RACE;
    g_autoptr(GPtrArray) obstacles = findings_new();
    if (!attempt_call(checker, build, trial->problem, options, attempt, obstacles, error))
        return FALSE;
    for (guint i = 0; !attempt->run && i < obstacles->len; i++)
        checker_add(checker, obstacles->pdata[i], NULL);
    if (!attempt->run)
        return TRUE;
    checker->was_cut_short |=
        !simt_run_finished(attempt->run) && watchdog_barked(checker->watchdog);
    if (trial->schedule != SCHEDULE_IN_ORDER)
        return TRUE;
    resources_note_launches(checker, attempt->runtime, &trial->problem->shape, trial->is_measured);
    if (build == &checker->debug)
        note_lines_run(checker->lines_run, attempt->run);
    return TRUE;
}

static gboolean attempt_debug(const Trial *trial, TrialRun *attempt, GError **error)
{
    return attempt_make(trial, &trial->checker->debug, trial->budget * DEBUG_BUDGET_FACTOR, attempt,
                        error);
}

static gboolean attempt_optimised(const Trial *trial, TrialRun *attempt, GError **error)
{
    return attempt_make(trial, &trial->checker->optimised, trial->budget, attempt, error);
}

typedef struct {
    Checker *checker;
    Build *build;
    TrialRun attempt; /* the latest, which holds the outputs */
} ReferenceTrial;

/* Runs the lab's reference kernel, for the oracle. A fault in it is the author's error. */
static gboolean run_reference(const Problem *problem, const void *got[LAB_MAX_PARAMETERS],
                              void *data, GError **error)
{
    Checker *checker = ((ReferenceTrial *)data)->checker;
    Build *build = ((ReferenceTrial *)data)->build;
    TrialRun *attempt = &((ReferenceTrial *)data)->attempt;
    const Lab *lab = checker->lab;
    SimtOptions options = device_run_options(checker->device);
    options.max_instructions = (uint64_t)MIN(lab_evaluate(lab, lab->budget, &problem->shape), 1e15);
    options.max_instructions *= build == &checker->reference_debug ? DEBUG_BUDGET_FACTOR : 1;
    options.cancel = checker->options->cancel;
    g_autoptr(GPtrArray) obstacles = findings_new();
    if (!attempt_call(checker, build, problem, options, attempt, obstacles, error))
        return FALSE;
    const Finding *fault = findings_winner(attempt->run ? attempt->findings : obstacles);
    if (fault)
        return input_error(error, "lab.reference: %s:%u: %s: %s", lab->reference_path, fault->line,
                           verdict_name(fault->kind), fault->message);
    for (uint32_t i = 0; i < lab->n_parameters; i++)
        if (lab->parameters[i].role >= ROLE_OUTPUT)
            got[i] = simt_run_contents(attempt->run, attempt->arguments[i]);
    return TRUE;
}

/* The right outputs: an array that owns an Expected for each. */
static GPtrArray *ask_oracle(Checker *checker, Build *build, const Problem *problem, GError **error)
{
    ReferenceTrial reference = { .checker = checker, .build = build };
    GPtrArray *outputs = oracle_outputs(problem, run_reference, &reference, error);
    attempt_clear(&reference.attempt);
    return outputs;
}

GPtrArray *trial_right_outputs(Checker *checker, const Problem *problem, GError **error)
{
    return ask_oracle(checker, &checker->reference, problem, error);
}

/* The share of the outputs on which the reference kernel's two builds disagree, at the goal shape.
 * They round differently, since only one fuses multiplies and adds, and some problems, such as the
 * Mandelbrot set, magnify that. */
static double unstable_share(Checker *checker)
{
    g_autoptr(Problem) problem = problem_new(checker->lab, &checker->lab->goal_shape,
                                             checker->options->seed, PROBLEM_MAX_BYTES, NULL);
    g_autoptr(GPtrArray) outputs = trial_right_outputs(checker, problem, NULL);
    g_autoptr(GPtrArray) others = ask_oracle(checker, &checker->reference_debug, problem, NULL);
    double share = 0;
    for (guint i = 0; outputs && others && i < outputs->len; i++) {
        const Expected *other = others->pdata[i];
        if (!oracle_is_in_place(other->output->parameter))
            continue;
        g_autoptr(Mismatch) mismatch = compare_output(outputs->pdata[i], other->bytes, NULL, 0);
        if (mismatch)
            share = MAX(share, (double)mismatch->n_wrong /
                                   (double)(other->output->rows * other->output->columns));
    }
    return share;
}

/* Whether no more elements are wrong than another order of the same arithmetic would explain. */
static bool may_be_rounding(Checker *checker, const Mismatch *mismatch,
                            const ProblemArgument *output)
{
    const double count = (double)(output->rows * output->columns);
    const double excess = (double)mismatch->n_wrong - FEW_ELEMENTS;
    if (!checker->lab->reference_source || checker->mismatch || mismatch->n_unwritten ||
        excess > count / 10)
        return false;
    if (isnan(checker->unstable_share))
        checker->unstable_share = unstable_share(checker);
    return checker->unstable_share > 0 && excess <= FEW_ELEMENTS * checker->unstable_share * count;
}

/* The first line of a kernel that stored to a buffer; 0 if only the launcher did, as by cudaMemset.
 */
static uint32_t kernel_store_line(const SimtRun *run, uint64_t address)
{
    uint32_t n_lines;
    const SimtCounters *lines = simt_run_line_counters(run, &n_lines);
    const uint32_t line = simt_run_store_line(run, address);
    return line < n_lines && lines[line].warp_instructions ? line : 0;
}

static void keep_mismatch(const Trial *trial, const TrialRun *attempt, uint64_t address,
                          Mismatch *mismatch)
{
    Checker *checker = trial->checker;
    if (checker->failing_shapes[VERDICT_WRONG_RESULT].n_sizes == 0)
        checker->failing_shapes[VERDICT_WRONG_RESULT] = trial->problem->shape;
    if (checker->mismatch && checker->mismatch->rank >= mismatch->rank) {
        mismatch_free(mismatch);
        return;
    }
    mismatch_free(checker->mismatch);
    checker->mismatch = mismatch;
    checker->mismatch_shape = trial->problem->shape;
    const uint32_t store = kernel_store_line(attempt->run, address);
    const RuntimeStep *last = runtime_last_step(attempt->runtime, STEP_LAUNCH);
    const uint32_t launch = last ? last->launch.line : 0;
    checker->mismatch_line = store ? store : launch ? launch : attempt->solve_line;
    checker->mismatch_launch_line = store && mismatch->n_unwritten ? launch : 0;
}

/* How the first wrong output is wrong, with its parameter's place in `index`; or NULL. */
static Mismatch *compare_attempt(const TrialRun *attempt, const Answers *answers, uint32_t *index)
{
    oracle_consider_run(answers->outputs, attempt->run, attempt->arguments);
    Mismatch *mismatch = NULL;
    for (guint i = 0; i < answers->outputs->len && !mismatch; i++) {
        Expected *expected = answers->outputs->pdata[i];
        const bool has_other = answers->others && oracle_is_in_place(expected->output->parameter);
        expected->other = has_other ? answers->others->pdata[i] : NULL;
        *index = (uint32_t)(expected->output - expected->problem->arguments);
        const uint64_t address = attempt->arguments[*index];
        mismatch = compare_output(expected, simt_run_contents(attempt->run, address), attempt->run,
                                  address);
    }
    return mismatch;
}

/* Sets `mismatch` for the first wrong output, if there is one, and `index` to its parameter's. An
 * element is right if either build of a reference kernel gives it. */
static gboolean find_mismatch(const Trial *trial, const TrialRun *attempt, Mismatch **mismatch,
                              uint32_t *index, GError **error)
{
    Checker *checker = trial->checker;
    Answers *answers = trial->answers;
    ReferenceTrial reference = { .checker = checker, .build = &checker->reference };
    if (!answers->outputs)
        answers->outputs = oracle_strict_outputs(trial->problem, run_reference, &reference, error);
    *mismatch = answers->outputs ? compare_attempt(attempt, answers, index) : NULL;
    if (*mismatch && !answers->are_settled && checker->lab->reference_source) {
        answers->are_settled = true;
        oracle_allow_cancelling(answers->outputs, run_reference, &reference);
        if (!checker->mismatch)
            answers->others = ask_oracle(checker, &checker->reference_debug, trial->problem, NULL);
        mismatch_free(*mismatch);
        *mismatch = compare_attempt(attempt, answers, index);
    }
    attempt_clear(&reference.attempt);
    return answers->outputs != NULL;
}

/* Adds what the launcher did that is legal, and that would explain a wrong output. Its advice
 * takes the place of what the pattern of wrong elements suggests. */
static void add_causes(const Trial *trial, const TrialRun *attempt, Mismatch *mismatch)
{
    const guint before = attempt->findings->len;
    runtime_explain_wrong_result(attempt->runtime);
    if (attempt->findings->len > before)
        g_clear_pointer(&mismatch->advice, g_free);
    for (guint i = before; i < attempt->findings->len; i++)
        checker_add(trial->checker, attempt->findings->pdata[i], &trial->problem->shape);
}

static gboolean compare_outputs(const Trial *trial, const TrialRun *attempt, GError **error)
{
    Checker *checker = trial->checker;
    g_autoptr(Mismatch) mismatch = NULL;
    uint32_t index = 0;
    if (!find_mismatch(trial, attempt, &mismatch, &index, error))
        return FALSE;
    if (!mismatch) {
        g_ptr_array_add(checker->right_shapes, shape_text(&trial->problem->shape));
    } else if (may_be_rounding(checker, mismatch, &trial->problem->arguments[index])) {
        const Finding doubt = {
            .kind = VERDICT_UNSUPPORTED,
            .severity = SEVERITY_ERROR,
            .message = "A few elements differ from the reference's. This problem magnifies "
                       "rounding so much that the reference differs from itself about as often, so "
                       "warptutor cannot tell whether they are wrong."
        };
        checker_add(checker, &doubt, &trial->problem->shape);
    } else {
        add_causes(trial, attempt, mismatch);
        keep_mismatch(trial, attempt, attempt->arguments[index], g_steal_pointer(&mismatch));
    }
    return TRUE;
}

/* Adds only the errors of the kind that decides the verdict, since the others may be symptoms of
 * them. A run without errors adds its warnings. */
static void add_findings(const Trial *trial, const TrialRun *attempt, bool with_warnings)
{
    if (attempt->verdict == VERDICT_LIMIT_EXCEEDED && trial->checker->was_cut_short)
        return;
    for (guint i = 0; i < attempt->findings->len; i++) {
        const Finding *finding = attempt->findings->pdata[i];
        if (finding->severity == SEVERITY_ERROR ? finding->kind == attempt->verdict
                                                : with_warnings && !attempt->verdict)
            checker_add(trial->checker, finding, &trial->problem->shape);
    }
}

/* Whether a run that passed a limit looks wasteful, and not endless: the file was right on smaller
 * shapes, and here it spent its budget on instructions and was storing results. */
static bool is_only_slow(const Trial *trial, const SimtRun *run)
{
    const SimtCounters counters = simt_run_counters(run);
    return trial->checker->right_shapes->len > 0 && counters.global_store_bytes > 0 &&
           counters.warp_instructions >= trial->budget / SLOWEST_INSTRUCTION;
}

static gboolean judge(const Trial *trial, const TrialRun *attempt, bool is_debug, GError **error)
{
    if (!attempt->run)
        return TRUE;
    Report *report = trial->checker->report;
    const char *printed = simt_run_output(attempt->run);
    if (!report->output && printed && *printed)
        report->output = g_strndup(printed, MAX_KEPT_OUTPUT);
    add_findings(trial, attempt, is_debug);
    if (attempt->verdict == VERDICT_LIMIT_EXCEEDED)
        trial->checker->is_only_slow = is_only_slow(trial, attempt->run);
    return attempt->verdict != VERDICT_PASS || compare_outputs(trial, attempt, error);
}

static void keep_counters(const Trial *trial, const SimtRun *run)
{
    Report *report = trial->checker->report;
    const Lab *lab = trial->checker->lab;
    const SimtCounters *lines = simt_run_line_counters(run, &report->n_lines);
    report->lines = g_memdup2(lines, report->n_lines * sizeof *lines);
    report->counters = simt_run_counters(run);
    trial->checker->idle = simt_run_idle_counters(run);
    report->measured_shape = shape_text(&trial->problem->shape);
    report->flops = lab_evaluate(lab, lab->flops, &trial->problem->shape);
}

static bool has_error(const TrialRun *attempt, Verdict kind)
{
    for (guint i = 0; attempt->run && i < attempt->findings->len; i++) {
        const Finding *finding = attempt->findings->pdata[i];
        if (finding->kind == kind && finding->severity == SEVERITY_ERROR)
            return true;
    }
    return false;
}

/* Adds a finding if a run under another schedule has a fault or a wrong output. */
static gboolean explain_schedule(const Trial *trial, const TrialRun *attempt, GPtrArray *findings,
                                 GError **error)
{
    g_autoptr(Mismatch) mismatch = NULL;
    uint32_t index = 0;
    if (!find_mismatch(trial, attempt, &mismatch, &index, error))
        return FALSE;
    const char *name = trial->checker->lab->parameters[index].name;
    g_autofree char *wrong =
        mismatch ? g_strdup_printf("The values in %s come out wrong.", name) : NULL;
    simt_run_explain_schedule(attempt->run, wrong, findings);
    return TRUE;
}

/* A run that passed may have owed that to the order of its threads. If so, a short one is repeated
 * under the other schedules, and a result that any of them makes wrong is wrong. */
static gboolean try_schedules(const Trial *usual, const TrialRun *passed, GError **error)
{
    Checker *checker = usual->checker;
    if (!passed->run || !simt_run_may_vary(passed->run) ||
        (usual->kind != TRIAL_SMALL && simt_run_charged(passed->run) > SHORT_RUN))
        return TRUE;
    Trial trial = *usual;
    const uint64_t charged = simt_run_charged(passed->run);
    /* Threads that contend for a lock can spin for long, and running out proves nothing. */
    const uint64_t budget = SHORT_RUN + SCHEDULE_BUDGET_FACTOR * charged;
    while (++trial.schedule < SCHEDULE_COUNT && checker_verdict(checker) == VERDICT_PASS) {
        /* Long runs take turns at the schedules, one each. */
        if (charged > 4 * SHORT_RUN &&
            checker->right_shapes->len % (SCHEDULE_COUNT - 1) + 1 != trial.schedule)
            continue;
        g_auto(TrialRun) attempt = { 0 };
        g_autoptr(GPtrArray) findings = findings_new();
        if (trial.kind != TRIAL_SMALL &&
            !attempt_make(&trial, &checker->optimised, budget, &attempt, error))
            return FALSE;
        if ((!attempt.run || verdict_needs_confirming(attempt.verdict)) &&
            !attempt_make(&trial, &checker->debug,
                          attempt.run ? budget * DEBUG_BUDGET_FACTOR : budget, &attempt, error))
            return FALSE;
        if (attempt.run && !checker->was_cut_short &&
            !explain_schedule(&trial, &attempt, findings, error))
            return FALSE;
        if (findings->len > 0) {
            const GPtrArray *all = checker->report->findings;
            checker_add(checker, findings->pdata[0], &trial.problem->shape);
            if (attempt.verdict == VERDICT_PASS && checker_verdict(checker) == VERDICT_RACE)
                checker->order_finding = all->pdata[all->len - 1];
            g_ptr_array_remove_index(checker->right_shapes, checker->right_shapes->len - 1);
        }
    }
    return TRUE;
}

/* The optimiser can also hide a fault, so look for one in the -G build: in the whole launch if the
 * optimised run was short, and otherwise in as many blocks as a small budget covers. */
static gboolean seek_hidden_faults(const Trial *trial, uint64_t optimised_instructions,
                                   GError **error)
{
    Checker *checker = trial->checker;
    const uint64_t budget =
        SHORT_RUN * (optimised_instructions <= SHORT_RUN ? DEBUG_BUDGET_FACTOR : 1);
    g_auto(TrialRun) debug = { 0 };
    if (!attempt_make(trial, &checker->debug, budget, &debug, error))
        return FALSE;
    if (debug.verdict < VERDICT_WRONG_RESULT)
        add_findings(trial, &debug, trial->kind == TRIAL_CHOSEN);
    if (trial->kind == TRIAL_CHOSEN && checker_verdict(checker) != VERDICT_PASS)
        g_ptr_array_set_size(checker->right_shapes, 0);
    return TRUE;
}

static gboolean try_large(const Trial *trial, GError **error)
{
    Checker *checker = trial->checker;
    g_auto(TrialRun) attempt = { 0 };
    if (!attempt_optimised(trial, &attempt, error))
        return FALSE;
    if (trial->is_measured && attempt.run && simt_run_finished(attempt.run))
        keep_counters(trial, attempt.run);

    const Verdict before = checker_verdict(checker);
    if (verdict_needs_confirming(attempt.verdict))
        return (before != VERDICT_PASS && before <= attempt.verdict) ||
               (attempt_debug(trial, &attempt, error) && judge(trial, &attempt, true, error) &&
                try_schedules(trial, &attempt, error));
    if (!judge(trial, &attempt, false, error) || !try_schedules(trial, &attempt, error))
        return FALSE;
    if (trial->is_measured && attempt.run && checker_verdict(checker) == VERDICT_PASS)
        host_work_judge(checker, trial->problem, attempt.runtime, attempt.solve_line);
    /* No small shapes have run under -G before one that the user chose. And the first wrong result
     * may be the symptom of a fault that only -G shows. */
    const bool is_new_mismatch = before == VERDICT_PASS && checker->mismatch;
    if (!attempt.run || (trial->kind != TRIAL_CHOSEN && !is_new_mismatch))
        return TRUE;
    return seek_hidden_faults(trial, simt_run_counters(attempt.run).warp_instructions, error);
}

/* An endless loop should not have to use up the budget for -G, so that is granted only to code
 * whose optimised form ends within its own. */
static gboolean try_small(const Trial *trial, GError **error)
{
    Checker *checker = trial->checker;
    g_auto(TrialRun) debug = { 0 };
    if (!attempt_make(trial, &checker->debug, trial->budget, &debug, error))
        return FALSE;
    if (debug.verdict == VERDICT_LIMIT_EXCEEDED) {
        g_auto(TrialRun) optimised = { 0 };
        if (!attempt_optimised(trial, &optimised, error))
            return FALSE;
        if (!has_error(&optimised, VERDICT_LIMIT_EXCEEDED) && !attempt_debug(trial, &debug, error))
            return FALSE;
    }
    return judge(trial, &debug, true, error) && try_schedules(trial, &debug, error);
}

/* A lab's budget allows for one thread doing all the work. On a chosen shape that is larger than
 * the goal shape no one would wait for that, so an eighth of the budget is given. */
static uint64_t budget_for(const Lab *lab, const Shape *shape, TrialKind kind)
{
    double budget = lab_evaluate(lab, lab->budget, shape);
    if (kind == TRIAL_CHOSEN) {
        const double usual = lab_evaluate(lab, lab->budget, &lab->goal_shape);
        budget = MIN(budget, MAX(usual, budget / 8));
    }
    return budget >= 1 ? (uint64_t)MIN(budget, 1e15) : 1;
}

gboolean trial_real_size(Checker *checker, const Shape *shape, GError **error)
{
    g_autoptr(GPtrArray) obstacles = findings_new();
    RealSizeRequest request = {
        .lab = checker->lab,
        .shape = *shape,
        .optimised = { checker->optimised.program,
                       launcher_find(checker->lab, &checker->optimised, obstacles) },
        .debug = { checker->debug.program,
                   launcher_find(checker->lab, &checker->debug, obstacles) },
        .options = trial_options(checker, 0, 0),
        .seed = checker->options->seed,
    };
    request.options.cancel = checker->options->cancel;
    g_auto(RealSizeResult) result = { 0 };
    if (!real_size_check(&request, &result, error))
        return FALSE;
    resources_note_launches(checker, result.runtime, shape, false);
    checker->fails_at_real_size = findings_winner(result.findings) != NULL;
    for (guint i = 0; i < result.findings->len; i++)
        checker_add(checker, result.findings->pdata[i], &result.shape);
    return !was_cancelled(checker->options->cancel, error);
}

gboolean trial_run(Checker *checker, const Shape *shape, TrialKind kind, GError **error)
{
    g_autoptr(Problem) problem =
        problem_new(checker->lab, shape, checker->options->seed, PROBLEM_MAX_BYTES, error);
    if (!problem)
        return FALSE;
    g_auto(Answers) answers = { 0 };
    const Trial trial = {
        .checker = checker,
        .problem = problem,
        .answers = &answers,
        .kind = kind,
        .budget = budget_for(checker->lab, shape, kind),
        .is_measured = kind != TRIAL_SMALL && shape_compare(shape, &checker->measured_shape) == 0,
    };
    return kind == TRIAL_SMALL ? try_small(&trial, error) : try_large(&trial, error);
}

gboolean trial_measure(Checker *checker, Build *build, bool forgets_shared, Work *work,
                       GError **error)
{
    g_autoptr(Problem) problem =
        problem_new(checker->lab, &work->shape, checker->options->seed, PROBLEM_MAX_BYTES, error);
    if (!problem)
        return FALSE;
    SimtOptions options =
        trial_options(checker, budget_for(checker->lab, &work->shape, TRIAL_LARGE), 1);
    options.forgets_shared = forgets_shared;
    g_auto(TrialRun) attempt = { 0 };
    g_autoptr(GPtrArray) obstacles = findings_new();
    if (!attempt_call(checker, build, problem, options, &attempt, obstacles, error))
        return FALSE;
    *work = (Work){ work->shape, .is_counted = attempt.run && simt_run_finished(attempt.run) };
    if (!work->is_counted) {
        checker->was_cut_short |= watchdog_barked(checker->watchdog);
        return TRUE;
    }
    work->counters = simt_run_counters(attempt.run);
    work->idle = simt_run_idle_counters(attempt.run);
    g_autoptr(Mismatch) mismatch = NULL;
    g_auto(Answers) answers = { 0 };
    const Trial trial = { .checker = checker, .problem = problem, .answers = &answers };
    if (!find_mismatch(&trial, &attempt, &mismatch, &(uint32_t){ 0 }, error))
        return FALSE;
    work->is_right = !mismatch && attempt.verdict == VERDICT_PASS;
    return TRUE;
}
