#include "grader/lab/debug/case.h"

#include "base/error.h"
#include "grader/lab/problem/compare.h"

static Runtime *call_solve(const Problem *problem, SimtProgram *program, const SimtOptions *options,
                           uint64_t addresses[LAB_MAX_PARAMETERS])
{
    return problem_run(problem, program, simt_program_find(program, "solve"), options, addresses);
}

static SimtOptions reference_options(const CaseRequest *request)
{
    SimtOptions options = request->options;
    options.schedule = SCHEDULE_IN_ORDER;
    options.registers_of = NULL;
    return options;
}

typedef struct {
    const CaseRequest *request;
    Runtime *runtime; /* the latest, which holds the outputs */
} ReferenceCall;

static gboolean run_reference(const Problem *problem, const void *got[LAB_MAX_PARAMETERS],
                              void *data, GError **error)
{
    ReferenceCall *call = data;
    const SimtOptions options = reference_options(call->request);
    uint64_t addresses[LAB_MAX_PARAMETERS];
    g_clear_pointer(&call->runtime, runtime_free);
    call->runtime = call_solve(problem, call->request->reference, &options, addresses);
    const SimtRun *run = runtime_device(call->runtime);
    const Finding *fault = findings_winner(simt_run_findings(run));
    if (fault)
        return input_error(error, "the reference kernel fails: %s", fault->message);
    for (uint32_t i = 0; i < problem->lab->n_parameters; i++)
        if (problem->lab->parameters[i].role >= ROLE_OUTPUT)
            got[i] = simt_run_contents(run, addresses[i]);
    return TRUE;
}

LabCase *lab_case_new(const CaseRequest *request, GError **error)
{
    g_autoptr(LabCase) lab_case = g_new0(LabCase, 1);
    lab_case->request = *request;
    Problem *problem = lab_case->problem =
        problem_new(request->lab, &request->shape, request->seed, PROBLEM_MAX_BYTES, error);
    if (!problem)
        return NULL;
    if (request->is_whole && !problem_use_whole_numbers(problem)) {
        input_error(error, "the lab's inputs cannot be small whole numbers");
        return NULL;
    }
    ReferenceCall call = { request, NULL };
    lab_case->expected = oracle_outputs(problem, run_reference, &call, error);
    g_clear_pointer(&call.runtime, runtime_free);
    if (!lab_case->expected)
        return NULL;
    for (uint32_t i = 0; i < request->lab->n_parameters; i++)
        lab_case->buffers[i].argument = &problem->arguments[i];
    for (guint i = 0; i < lab_case->expected->len; i++) {
        const Expected *expected = lab_case->expected->pdata[i];
        lab_case->buffers[expected->output - problem->arguments].expected = expected;
    }
    return g_steal_pointer(&lab_case);
}

static void forget_outputs(LabCase *lab_case)
{
    for (uint32_t i = 0; i < LAB_MAX_PARAMETERS; i++) {
        g_clear_pointer(&lab_case->buffers[i].got, g_free);
        g_clear_pointer(&lab_case->buffers[i].is_wrong, g_free);
    }
}

void lab_case_free(LabCase *lab_case)
{
    if (!lab_case)
        return;
    forget_outputs(lab_case);
    g_clear_pointer(&lab_case->expected, g_ptr_array_unref);
    problem_free(lab_case->problem);
    g_free(lab_case);
}

Runtime *lab_case_replay(const LabCase *lab_case, const SimtOptions *options)
{
    uint64_t addresses[LAB_MAX_PARAMETERS];
    return call_solve(lab_case->problem, lab_case->request.program, options, addresses);
}

Runtime *lab_case_try(LabCase *lab_case, SimtWatcher *watcher)
{
    SimtOptions options = lab_case->request.options;
    options.watcher = watcher;
    uint64_t addresses[LAB_MAX_PARAMETERS];
    Runtime *runtime =
        call_solve(lab_case->problem, lab_case->request.program, &options, addresses);
    const SimtRun *run = runtime_device(runtime);
    forget_outputs(lab_case);
    if (simt_run_finished(run))
        oracle_consider_run(lab_case->expected, run, addresses);
    for (uint32_t i = 0; i < lab_case->request.lab->n_parameters; i++) {
        CaseBuffer *buffer = &lab_case->buffers[i];
        buffer->base = addresses[i];
        if (!buffer->expected || !simt_run_finished(run))
            continue;
        buffer->got = g_memdup2(simt_run_contents(run, buffer->base), buffer->argument->size);
        buffer->is_wrong = compare_each(buffer->expected, run, buffer->base);
    }
    return runtime;
}

bool lab_case_first_wrong(const LabCase *lab_case, uint64_t *base, uint64_t *offset)
{
    for (uint32_t i = 0; i < lab_case->request.lab->n_parameters; i++) {
        const CaseBuffer *buffer = &lab_case->buffers[i];
        const ProblemArgument *argument = buffer->argument;
        for (uint64_t at = 0; buffer->is_wrong && at < argument->rows * argument->columns; at++) {
            if (buffer->is_wrong[at]) {
                *base = buffer->base;
                *offset = at * element_size(argument->parameter->type);
                return true;
            }
        }
    }
    return false;
}

const CaseBuffer *lab_case_buffer_at(const LabCase *lab_case, uint64_t address)
{
    for (uint32_t i = 0; lab_case && i < lab_case->request.lab->n_parameters; i++)
        if (address - lab_case->buffers[i].base < lab_case->buffers[i].argument->size)
            return &lab_case->buffers[i];
    return NULL;
}

bool lab_case_is_compared(const CaseBuffer *output, uint64_t index)
{
    return index + output->expected->n_ignored < output->argument->rows * output->argument->columns;
}

char *lab_case_describe_goal(const CaseBuffer *output, uint64_t index)
{
    const LabParameter *parameter = output->argument->parameter;
    if (!lab_case_is_compared(output, index))
        return g_strdup("may end as anything, since it lies past the end of the result");
    if (parameter->is_unordered)
        return g_strdup("may end as any of the result's values, since their order is free");
    const double want = output->expected->want[index];
    const int figures = element_figures(parameter->type);
    if (parameter->checker)
        return g_strdup_printf("may end as %.*g, or as another value that the lab accepts", figures,
                               want);
    if (parameter->within > 0)
        return g_strdup_printf("should end within %g of %.*g", parameter->within, figures, want);
    return g_strdup_printf("should end as %.*g", figures, want);
}

Lineage *lab_case_follow_reference(const LabCase *lab_case, uint64_t addresses[LAB_MAX_PARAMETERS],
                                   const gint *cancel)
{
    g_autoptr(Lineage) lineage = lineage_new();
    SimtOptions options = reference_options(&lab_case->request);
    options.watcher = &lineage->watcher;
    options.cancel = cancel;
    g_autoptr(Runtime) runtime =
        call_solve(lab_case->problem, lab_case->request.reference, &options, addresses);
    return simt_run_finished(runtime_device(runtime)) ? g_steal_pointer(&lineage) : NULL;
}
