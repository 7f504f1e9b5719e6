#include "grader/lab/problem/problem.h"

#include "base/error.h"
#include "grader/lab/problem/random.h"
#include "grader/lab/problem/recipe.h"
#include "grader/lab/problem/reference.h"

#include <inttypes.h>
#include <math.h>

static gboolean lay_out_argument(const Lab *lab, const Shape *shape, ProblemArgument *argument,
                                 GError **error)
{
    const LabParameter *parameter = argument->parameter;
    if (parameter->role == ROLE_SCALAR) {
        const double value = lab_evaluate(lab, parameter->value, shape);
        ElementValue scalar = { 0 };
        element_set(parameter->type, &scalar, 0, value);
        argument->bits = scalar.bits;
        return !isnan(value) || input_error(error, "%s has no value", parameter->name);
    }
    const double rows = parameter->rows ? lab_evaluate(lab, parameter->rows, shape) : 1;
    const double columns = lab_evaluate(lab, parameter->columns, shape);
    if (!(rows >= 1 && columns >= 1) || rows != floor(rows) || columns != floor(columns))
        return input_error(error, "the size of %s is no positive whole number", parameter->name);
    if (rows * columns * element_size(parameter->type) >= 0x1p48)
        return input_error(error, "%s would be larger than any card's memory", parameter->name);
    argument->rows = (uint64_t)rows;
    argument->columns = (uint64_t)columns;
    argument->size = argument->rows * argument->columns * element_size(parameter->type);
    return TRUE;
}

static bool has_contents(const ProblemArgument *argument)
{
    return argument->parameter->role == ROLE_INPUT || argument->parameter->role == ROLE_INOUT;
}

gboolean problem_lay_out(const Lab *lab, const Shape *shape, uint64_t seed, uint64_t max_bytes,
                         Problem *problem, GError **error)
{
    *problem = (Problem){ .lab = lab, .shape = *shape };
    uint64_t bytes = 0, state = seed;
    for (uint32_t i = 0; i < shape->n_sizes; i++)
        state = random_next(&state) + shape->sizes[i];
    for (uint32_t i = 0; i < lab->n_parameters; i++) {
        ProblemArgument *argument = &problem->arguments[i];
        *argument = (ProblemArgument){ .parameter = &lab->parameters[i], .random_state = state };
        if (!lay_out_argument(lab, shape, argument, error))
            return FALSE;
        bytes += argument->size;
        if (has_contents(argument))
            state = random_skip(state, argument->rows * argument->columns);
    }
    if (bytes > max_bytes)
        return input_error(error, "the arrays would take %.0f MiB, and the limit is %.0f MiB",
                           ceil((double)bytes / 0x1p20), (double)max_bytes / 0x1p20);
    return !lab->reference || reference_accepts(lab->reference, problem, error);
}

Problem *problem_new(const Lab *lab, const Shape *shape, uint64_t seed, uint64_t max_bytes,
                     GError **error)
{
    g_autofree Problem *problem = g_new(Problem, 1);
    if (!problem_lay_out(lab, shape, seed, max_bytes, problem, error))
        return NULL;
    for (uint32_t i = 0; i < lab->n_parameters; i++)
        if (problem->arguments[i].size > INT32_MAX) {
            input_error(error, "%s would take 2 GiB or more", lab->parameters[i].name);
            return NULL;
        }
    for (uint32_t i = 0; i < lab->n_parameters; i++) {
        ProblemArgument *argument = &problem->arguments[i];
        const LabParameter *parameter = argument->parameter;
        if (!has_contents(argument))
            continue;
        uint64_t state = argument->random_state;
        argument->contents = g_malloc(argument->size);
        random_fill(&state, parameter->type, argument->contents, argument->rows * argument->columns,
                    parameter->low, parameter->high);
    }
    return g_steal_pointer(&problem);
}

void problem_free(Problem *problem)
{
    for (uint32_t i = 0; problem && i < problem->lab->n_parameters; i++)
        g_free(problem->arguments[i].contents);
    g_free(problem);
}

/* A built-in reference takes any real numbers. Other code may count on the lab's range. */
static void whole_range(const Lab *lab, const LabParameter *parameter, double *low, double *high)
{
    const double most = lab->reference && !lab->reference->is_product ? 99 : 9;
    *low = 1;
    *high = most;
    if (lab->reference && !element_is_integer(parameter->type))
        return;
    *high = MIN(floor(parameter->high), most);
    *low = MAX(ceil(parameter->low), *high > 3 ? 1 : -most);
}

/* Where elements are only moved and added, they count upwards, so that each shows its place. */
bool problem_use_whole_numbers(Problem *problem)
{
    const Lab *lab = problem->lab;
    double low, high;
    for (uint32_t i = 0; i < lab->n_parameters; i++) {
        whole_range(lab, &lab->parameters[i], &low, &high);
        if (problem->arguments[i].contents && !(low < high))
            return false;
    }
    for (uint32_t i = 0; i < lab->n_parameters; i++) {
        const ProblemArgument *input = &problem->arguments[i];
        uint64_t state = i;
        whole_range(lab, input->parameter, &low, &high);
        for (uint64_t at = 0; input->contents && at < input->rows * input->columns; at++) {
            const uint64_t drawn =
                lab->reference && !lab->reference->is_product ? at + 10 * i : random_next(&state);
            element_set(input->parameter->type, input->contents, at,
                        low + (double)(drawn % (uint64_t)(high - low + 1)));
        }
    }
    return true;
}

const ProblemArgument *problem_buffer(const Problem *problem, uint32_t n)
{
    for (uint32_t i = 0; i < problem->lab->n_parameters; i++)
        if (problem->arguments[i].size && n-- == 0)
            return &problem->arguments[i];
    return NULL;
}

double problem_input(const ProblemArgument *input, uint64_t index)
{
    const LabParameter *parameter = input->parameter;
    uint64_t state = random_skip(input->random_state, index);
    ElementValue value;
    random_fill(&state, parameter->type, &value, 1, parameter->low, parameter->high);
    return element_get(parameter->type, &value, 0);
}

char *problem_describe_element(const ProblemArgument *buffer, uint64_t index)
{
    const char *name = buffer->parameter->name;
    if (!buffer->parameter->rows)
        return g_strdup_printf("%s[%" PRIu64 "]", name, index);
    return g_strdup_printf("%s[%" PRIu64 "] (row %" PRIu64 ", column %" PRIu64 ")", name, index,
                           index / buffer->columns, index % buffer->columns);
}

void problem_expect(const Problem *problem, uint64_t first, uint64_t count, double *want,
                    double *magnitude)
{
    problem->lab->reference->expect(problem, first, count, want, magnitude);
}

/* The constant leaves room for three TF32 products in place of one in fp32. The root covers any
 * order of summing, even all the positive terms before the negative ones. */
double problem_error_bound(const Problem *problem)
{
    const Lab *lab = problem->lab;
    uint64_t terms = 1;
    if (lab->reference)
        terms = lab->reference->terms(problem);
    for (uint32_t i = 0; !lab->reference && i < problem->shape.n_sizes; i++)
        terms = MAX(terms, problem->shape.sizes[i]);
    return lab->tolerance * (32 + 2 * sqrt((double)terms));
}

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
        g_autoptr(GBytes) recipe =
            recipe_random(parameter->type, argument->random_state, parameter->low, parameter->high);
        const SimtBuffer buffer = {
            .name = parameter->name,
            .role = roles[parameter->role],
            .size = argument->size,
            .element_size = element_size(parameter->type),
            .columns = parameter->rows ? (uint32_t)argument->columns : 0,
            .contents = argument->contents,
            .fill = has_contents(argument) && !argument->contents ? recipe_fill : NULL,
            .recipe = recipe,
        };
        values[i] =
            argument->size ? simt_run_add_buffer(runtime_device(runtime), &buffer) : argument->bits;
    }
    runtime_run_launcher(runtime, solve, values);
    return runtime;
}
