#include "grader/lab/advice/experiment.h"

#include "grader/lab/spec/shape.h"

#include <string.h>

/* In warp instructions. The whole budget is about a quarter of a second. */
enum { WHOLE_BUDGET = 8000000, LONGEST_RUN = 4000000, SHORT_RUN = 100000, START_COST = 5000 };

/* Larger arrays take longer to fill and to check than an experiment is worth. */
enum { MOST_BYTES = 4 << 20 };

Experiments experiments_begin(Checker *checker)
{
    return (Experiments){ .checker = checker,
                          .failing = checker->failing_shapes[checker->report->verdict],
                          .budget = WHOLE_BUDGET };
}

void experiment_result_clear(ExperimentResult *result)
{
    g_clear_pointer(&result->runtime, runtime_free);
}

/* `values` has the arguments as they were passed. No experiment moves an output among them. */
static Verdict judge_outputs(Checker *checker, const Problem *problem, const SimtRun *run,
                             const uint64_t *values)
{
    g_autoptr(GPtrArray) outputs = trial_right_outputs(checker, problem, NULL);
    if (!outputs)
        return VERDICT_UNSUPPORTED;
    oracle_consider_run(outputs, run, values);
    for (guint i = 0; i < outputs->len; i++) {
        const Expected *expected = outputs->pdata[i];
        const uint64_t address = values[expected->output - problem->arguments];
        g_autoptr(Mismatch) mismatch =
            compare_output(expected, simt_run_contents(run, address), run, address);
        if (mismatch)
            return VERDICT_WRONG_RESULT;
    }
    return VERDICT_PASS;
}

/* Code with an endless loop takes all that it is given, so that gets little more than it needs. */
static uint64_t longest_run(const Checker *checker, const Problem *problem)
{
    double work = 1;
    for (uint32_t i = 0; i < problem->shape.n_sizes; i++)
        work *= problem->shape.sizes[i];
    const bool is_endless = checker->report->verdict == VERDICT_LIMIT_EXCEEDED;
    return is_endless ? (uint64_t)MIN(SHORT_RUN + 4 * work, LONGEST_RUN / 2.0) : LONGEST_RUN;
}

static ExperimentResult run(Experiments *experiments, const Experiment *experiment)
{
    Checker *checker = experiments->checker;
    ExperimentResult result = { .verdict = VERDICT_UNSUPPORTED };
    const SimtFunction *solve =
        experiment->program ? simt_program_find(experiment->program, "solve") : NULL;
    if (!solve || experiments->budget <= 0)
        return result;
    g_autoptr(Problem) problem =
        problem_new(checker->lab, &experiment->shape, checker->options->seed, MOST_BYTES, NULL);
    if (!problem)
        return result;
    Problem called = *problem;
    for (uint32_t i = 0; experiment->order && i < checker->lab->n_parameters; i++)
        called.arguments[i] = problem->arguments[experiment->order[i]];

    SimtOptions options = trial_options(checker, 0, 0);
    const uint64_t most = MIN((uint64_t)experiments->budget, longest_run(checker, problem));
    options.max_instructions =
        experiment->max_instructions ? MIN(experiment->max_instructions, most) : most;
    options.threads = 1;
    options.cancel = checker->options->cancel;
    options.observe = experiment->observe;
    options.observer_data = experiment->observer_data;
    uint64_t values[LAB_MAX_PARAMETERS];
    result.runtime = problem_run(&called, experiment->program, solve, &options, values);

    const SimtRun *device = runtime_device(result.runtime);
    const Verdict verdict = findings_verdict(simt_run_findings(device));
    result.instructions =
        options.max_instructions - MIN(simt_run_budget_left(device), options.max_instructions);
    /* A run that stops at a fault gives up most of its budget without having spent it. */
    if (!simt_run_finished(device) && verdict != VERDICT_LIMIT_EXCEEDED)
        result.instructions =
            MIN(result.instructions, 8 * simt_run_counters(device).warp_instructions + START_COST);
    experiments->budget -= (int64_t)result.instructions + START_COST;
    if (verdict == VERDICT_PASS)
        result.verdict = judge_outputs(checker, problem, device, values);
    else if (verdict != VERDICT_LIMIT_EXCEEDED ||
             checker->report->verdict == VERDICT_LIMIT_EXCEEDED)
        result.verdict = verdict;
    return result;
}

ExperimentResult experiment_run(Experiments *experiments, const Experiment *experiment)
{
    const ExperimentResult result = run(experiments, experiment);
    experiments->n_untold += result.verdict == VERDICT_UNSUPPORTED;
    return result;
}

Verdict experiment_verdict(Experiments *experiments, const Experiment *experiment)
{
    g_auto(ExperimentResult) result = experiment_run(experiments, experiment);
    return result.verdict;
}

bool experiment_is_always_right(Experiments *experiments, Experiment experiment)
{
    const GArray *shapes = experiments->checker->lab->small_shapes;
    experiment.shape = experiments->failing;
    if (experiment_verdict(experiments, &experiment) != VERDICT_PASS)
        return false;
    experiment.max_instructions = LONGEST_RUN / 4;
    for (guint i = 0; i < shapes->len; i++) {
        experiment.shape = g_array_index(shapes, Shape, i);
        if (shape_compare(&experiment.shape, &experiments->failing) != 0 &&
            experiment_failed(experiment_verdict(experiments, &experiment)))
            return false;
    }
    return experiments->budget > 0;
}
