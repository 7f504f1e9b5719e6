/* Hands a problem to the interpreter. */
#include "grader/lab/problem/problem.h"

Runtime *problem_run(const Problem *problem, SimtProgram *program, const SimtFunction *solve,
                     const SimtOptions *options, uint64_t values[LAB_MAX_PARAMETERS])
{
    Runtime *runtime = runtime_new(program, options);
    static const SimtRole roles[] = {
        [ROLE_INPUT] = SIMT_INPUT, [ROLE_OUTPUT] = SIMT_OUTPUT, [ROLE_INOUT] = SIMT_INOUT
    };
    for (uint32_t i = 0; i < problem->lab->n_parameters; i++) {
        const ProblemArgument *argument = &problem->arguments[i];
        const LabParameter *parameter = argument->parameter;
        const SimtBuffer buffer = {
            .name = parameter->name,
            .role = roles[parameter->role],
            .size = argument->size,
            .element_size = element_size(parameter->type),
            .columns = parameter->rows ? (uint32_t)argument->columns : 0,
            .contents = argument->contents,
        };
        values[i] =
            argument->size ? simt_run_add_buffer(runtime_device(runtime), &buffer) : argument->bits;
    }
    runtime_run_launcher(runtime, solve, values);
    return runtime;
}
