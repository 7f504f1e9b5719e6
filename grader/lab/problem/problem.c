#include "grader/lab/problem/problem.h"

#include "base/error.h"
#include "grader/lab/problem/code.h"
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
    if (rows * columns * parameter->width * element_size(parameter->type) >= 0x1p48)
        return input_error(error, "%s would be larger than any card's memory", parameter->name);
    argument->rows = (uint64_t)rows;
    argument->columns = (uint64_t)columns * parameter->width;
    argument->size = argument->rows * argument->columns * element_size(parameter->type);
    return TRUE;
}

bool problem_is_input(const ProblemArgument *argument)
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
    problem->generator_seed = (uint32_t)random_next(&(uint64_t){ ~state });
    for (uint32_t i = 0; i < lab->n_parameters; i++) {
        ProblemArgument *argument = &problem->arguments[i];
        *argument = (ProblemArgument){ .parameter = &lab->parameters[i], .random_state = state };
        if (!lay_out_argument(lab, shape, argument, error))
            return FALSE;
        bytes += argument->size;
        if (problem_is_input(argument))
            state = random_skip(state, argument->rows * argument->columns);
    }
    if (bytes > max_bytes)
        return input_error(error, "the arrays would take %.0f MiB, and the limit is %.0f MiB",
                           ceil((double)bytes / 0x1p20), (double)max_bytes / 0x1p20);
    return !lab->reference || reference_accepts(lab->reference, problem, error);
}

/* The values that a listed case gives the nth argument, or NULL. */
static const GArray *listed_values(const Problem *problem, uint32_t n)
{
    const ListedCase *listed = lab_listed_case(problem->lab, &problem->shape);
    return listed ? listed->inputs[n] : NULL;
}

static bool is_random(const Problem *problem, uint32_t n)
{
    const ProblemArgument *argument = &problem->arguments[n];
    return problem_is_input(argument) && !argument->parameter->generator &&
           !listed_values(problem, n);
}

static gboolean fill_input(Problem *problem, uint32_t n, GError **error)
{
    ProblemArgument *input = &problem->arguments[n];
    const LabParameter *parameter = input->parameter;
    const GArray *listed = listed_values(problem, n);
    uint64_t state = input->random_state;
    input->contents = g_malloc(input->size);
    if (listed)
        for (guint i = 0; i < listed->len; i++)
            element_set(parameter->type, input->contents, i, g_array_index(listed, double, i));
    else if (parameter->generator)
        return lab_code_generate(problem, input, error);
    else
        random_fill(&state, parameter->type, input->contents, input->rows * input->columns,
                    parameter->low, parameter->high);
    return TRUE;
}

Problem *problem_new(const Lab *lab, const Shape *shape, uint64_t seed, uint64_t max_bytes,
                     GError **error)
{
    g_autoptr(Problem) problem = g_new(Problem, 1);
    if (!problem_lay_out(lab, shape, seed, max_bytes, problem, error))
        return NULL;
    for (uint32_t i = 0; i < lab->n_parameters; i++)
        if (problem->arguments[i].size > INT32_MAX) {
            input_error(error, "%s would take 2 GiB or more", lab->parameters[i].name);
            return NULL;
        }
    if (!lab_code_wait(lab->code, error))
        return NULL;
    for (uint32_t i = 0; i < lab->n_parameters; i++)
        if (problem_is_input(&problem->arguments[i]) && !fill_input(problem, i, error))
            return NULL;
    return g_steal_pointer(&problem);
}

Problem *problem_copy(const Problem *problem)
{
    Problem *copy = g_memdup2(problem, sizeof *problem);
    for (ProblemArgument *a = copy->arguments; a < copy->arguments + copy->lab->n_parameters; a++)
        a->contents = g_memdup2(a->contents, a->size);
    return copy;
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
        if (is_random(problem, i) && !(low < high))
            return false;
    }
    for (uint32_t i = 0; i < lab->n_parameters; i++) {
        const ProblemArgument *input = &problem->arguments[i];
        uint64_t state = i;
        whole_range(lab, input->parameter, &low, &high);
        const uint64_t count = is_random(problem, i) ? input->rows * input->columns : 0;
        for (uint64_t at = 0; at < count; at++) {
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
    const uint32_t width = buffer->parameter->width;
    const uint64_t columns = buffer->columns / width, at = index / width;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s[%" PRIu64 "]", name, at);
    if (width > 1)
        g_string_append_printf(text, ".%c", "xyzw"[index % width]);
    if (buffer->parameter->rows)
        g_string_append_printf(text, " (row %" PRIu64 ", column %" PRIu64 ")", at / columns,
                               at % columns);
    return g_string_free(text, FALSE);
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

static uint64_t add_buffer(Runtime *runtime, const Problem *problem,
                           const ProblemArgument *argument)
{
    static const SimtRole roles[] = {
        [ROLE_INPUT] = SIMT_INPUT, [ROLE_OUTPUT] = SIMT_OUTPUT, [ROLE_INOUT] = SIMT_INOUT
    };
    const LabParameter *parameter = argument->parameter;
    SimtBuffer buffer = {
        .name = parameter->name,
        .role = roles[parameter->role],
        .size = argument->size,
        .element_size = lab_parameter_size(parameter),
        .columns = parameter->rows ? (uint32_t)(argument->columns / parameter->width) : 0,
        .contents = argument->contents,
        .allows_races = parameter->allows_races,
    };
    g_autoptr(GBytes) recipe = NULL;
    if (problem_is_input(argument) && !argument->contents) {
        buffer.fill = parameter->generator ? lab_code_fill : recipe_fill;
        recipe = parameter->generator ? lab_code_recipe(problem, argument)
                                      : recipe_random(parameter->type, argument->random_state,
                                                      parameter->low, parameter->high);
        buffer.recipe = recipe;
    }
    return runtime_add_buffer(runtime, &buffer, parameter->memory);
}

Runtime *problem_run(const Problem *problem, SimtProgram *program, const SimtFunction *solve,
                     const SimtOptions *options, uint64_t values[LAB_MAX_PARAMETERS])
{
    Runtime *runtime = runtime_new(program, options);
    for (uint32_t i = 0; i < problem->lab->n_parameters; i++) {
        const ProblemArgument *argument = &problem->arguments[i];
        values[i] = argument->size ? add_buffer(runtime, problem, argument) : argument->bits;
    }
    runtime_run_launcher(runtime, solve, values);
    return runtime;
}
