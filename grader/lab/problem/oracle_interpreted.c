/* Runs a lab's reference kernel on the interpreter. */
#include "base/error.h"
#include "grader/lab/checker.h"
#include "grader/lab/launcher.h"
#include "grader/lab/problem/oracle.h"

typedef struct {
    Checker *checker;
    Runtime *runtime; /* the latest, which holds the outputs */
} Interpreter;

static gboolean blame_reference(const Lab *lab, const GPtrArray *findings, GError **error)
{
    const Finding *fault = findings_winner(findings);
    return !fault || input_error(error, "lab.reference: %s:%u: %s: %s", lab->reference_path,
                                 fault->line, verdict_name(fault->kind), fault->message);
}

static gboolean run_reference(const Problem *problem, const void *got[LAB_MAX_PARAMETERS],
                              void *data, GError **error)
{
    Interpreter *interpreter = data;
    Checker *checker = interpreter->checker;
    const Lab *lab = checker->lab;
    if (!checker_wait(checker, &checker->reference, error))
        return FALSE;
    g_autoptr(GPtrArray) obstacles = findings_new();
    build_add_errors(&checker->reference, obstacles);
    SimtProgram *program = checker->reference.program;
    const SimtFunction *solve = program ? launcher_find(lab, &checker->reference, obstacles) : NULL;
    if (!solve) {
        blame_reference(lab, obstacles, error);
        return FALSE;
    }
    SimtOptions options = device_run_options(checker->device);
    options.max_instructions = (uint64_t)MIN(lab_evaluate(lab, lab->budget, &problem->shape), 1e15);
    options.threads = checker->options->threads;
    options.cancel = checker->options->cancel;
    g_clear_pointer(&interpreter->runtime, runtime_free);
    uint64_t values[LAB_MAX_PARAMETERS];
    interpreter->runtime = problem_run(problem, program, solve, &options, values);
    const SimtRun *run = runtime_device(interpreter->runtime);
    if (was_cancelled(options.cancel, error) ||
        !blame_reference(lab, simt_run_findings(run), error))
        return FALSE;
    for (uint32_t i = 0; i < lab->n_parameters; i++)
        if (lab->parameters[i].role >= ROLE_OUTPUT)
            got[i] = simt_run_contents(run, values[i]);
    return TRUE;
}

GPtrArray *oracle_expect(Checker *checker, const Problem *problem, GError **error)
{
    Interpreter interpreter = { checker, NULL };
    GPtrArray *outputs =
        oracle_outputs(problem, checker->options->seed, run_reference, &interpreter, error);
    g_clear_pointer(&interpreter.runtime, runtime_free);
    return outputs;
}
