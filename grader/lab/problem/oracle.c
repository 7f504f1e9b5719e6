#include "grader/lab/problem/oracle.h"

#include "base/error.h"
#include "grader/lab/problem/code.h"
#include "grader/lab/problem/compare.h"
#include "grader/lab/problem/reference.h"

#include <math.h>

Expected *expected_new(const Problem *problem, const ProblemArgument *output)
{
    const uint64_t count = output->rows * output->columns;
    Expected *expected = g_new(Expected, 1);
    *expected = (Expected){ problem, output, .want = g_new0(double, count),
                            .magnitude = g_new0(double, count) };
    if (problem->lab->reference) {
        problem_expect(problem, 0, count, expected->want, expected->magnitude);
        expected->bytes = reference_longs(problem, output);
    }
    return expected;
}

void expected_free(Expected *expected)
{
    if (!expected)
        return;
    g_free(expected->is_accepted);
    g_free(expected->remark);
    g_free(expected->bytes);
    g_free(expected->want);
    g_free(expected->magnitude);
    g_free(expected);
}

static uint64_t valid_count(const Expected *expected)
{
    return expected->output->rows * expected->output->columns - expected->n_ignored;
}

static const void *bytes_for(const Expected *expected, const void *const *got)
{
    return got[expected->output - expected->problem->arguments];
}

static gboolean read_length(Expected *expected, const void *const *got, GError **error)
{
    const Lab *lab = expected->problem->lab;
    const LabParameter *output = expected->output->parameter;
    const int index = lab_find_parameter(lab, output->length);
    const double length = element_get(lab->parameters[index].type, got[index], 0);
    if (length < 0 || length * output->width > (double)expected->output->columns)
        return input_error(error, "lab.reference: it sets %s to %.0f, which is no length of %s",
                           output->length, length, output->name);
    expected->n_ignored = expected->output->columns - (uint64_t)length * output->width;
    return TRUE;
}

static gboolean read_output(Expected *expected, const void *const *got, GError **error)
{
    const LabParameter *output = expected->output->parameter;
    if (output->length && !read_length(expected, got, error))
        return FALSE;
    expected->bytes = g_memdup2(bytes_for(expected, got), expected->output->size);
    for (uint64_t i = 0; i < valid_count(expected); i++) {
        expected->want[i] = element_get(output->type, expected->bytes, i);
        if (isnan(expected->want[i]))
            return input_error(
                error, "lab.reference: it leaves %s[%" G_GUINT64_FORMAT "] unwritten or NaN",
                output->name, i / output->width);
    }
    return TRUE;
}

/* The error allowed in a sum grows with the size of its terms, which a reference kernel does not
 * tell us. So an element's magnitude is the largest of its value, the output's root mean square,
 * and its value on positive inputs, which oracle_allow_cancelling adds. A very short output uses
 * the largest input too. */

static bool is_real_input(const ProblemArgument *argument)
{
    return argument->contents && !element_is_integer(argument->parameter->type);
}

static double largest_real_input(const Problem *problem)
{
    double largest = 0;
    for (uint32_t n = 0; n < problem->lab->n_parameters; n++) {
        const ProblemArgument *input = &problem->arguments[n];
        for (uint64_t i = 0; is_real_input(input) && i < input->rows * input->columns; i++)
            largest = fmax(largest, fabs(element_get(input->parameter->type, input->contents, i)));
    }
    return largest;
}

static void settle_magnitudes(const Expected *expected)
{
    const uint64_t count = valid_count(expected);
    double squares = 0;
    for (uint64_t i = 0; i < count; i++)
        squares += isfinite(expected->want[i]) ? expected->want[i] * expected->want[i] : 0;
    const double typical =
        fmax(sqrt(squares / (double)count), count < 16 ? largest_real_input(expected->problem) : 0);
    for (uint64_t i = 0; i < count; i++)
        expected->magnitude[i] = fmax(fabs(expected->want[i]), typical);
}

/* Makes every real input positive, so that nothing in a sum cancels. */
static void make_positive(Problem *problem)
{
    for (uint32_t n = 0; n < problem->lab->n_parameters; n++) {
        const ProblemArgument *input = &problem->arguments[n];
        const ElementType type = input->parameter->type;
        for (uint64_t i = 0; is_real_input(input) && i < input->rows * input->columns; i++)
            element_set(type, input->contents, i, fabs(element_get(type, input->contents, i)));
    }
}

static bool allows_rounding(const Expected *expected)
{
    const LabParameter *output = expected->output->parameter;
    return expected->problem->lab->tolerance > 0 && !element_is_integer(output->type) &&
           !output->length && oracle_is_in_place(output);
}

void oracle_allow_cancelling(GPtrArray *outputs, ReferenceRun run, void *data)
{
    const Problem *problem = ((const Expected *)outputs->pdata[0])->problem;
    bool matters = false;
    for (guint n = 0; n < outputs->len; n++)
        matters |= allows_rounding(outputs->pdata[n]);
    if (!matters || problem->lab->reference)
        return;
    g_autoptr(Problem) positive = problem_copy(problem);
    make_positive(positive);
    const void *got[LAB_MAX_PARAMETERS] = { 0 };
    if (!run(positive, got, data, NULL)) /* it may refuse such inputs */
        return;
    for (guint n = 0; n < outputs->len; n++) {
        const Expected *expected = outputs->pdata[n];
        const uint64_t count = allows_rounding(expected) ? valid_count(expected) : 0;
        for (uint64_t i = 0; i < count; i++) {
            const double value =
                element_get(expected->output->parameter->type, bytes_for(expected, got), i);
            expected->magnitude[i] =
                fmax(expected->magnitude[i], isfinite(value) ? fabs(value) : 0);
        }
    }
}

GPtrArray *oracle_strict_outputs(const Problem *problem, ReferenceRun run, void *data,
                                 GError **error)
{
    const Lab *lab = problem->lab;
    const void *got[LAB_MAX_PARAMETERS] = { 0 };
    if (!lab->reference && !run(problem, got, data, error))
        return NULL;
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func((GDestroyNotify)expected_free);
    for (uint32_t i = 0; i < lab->n_parameters; i++) {
        if (lab->parameters[i].role < ROLE_OUTPUT)
            continue;
        Expected *expected = expected_new(problem, &problem->arguments[i]);
        g_ptr_array_add(outputs, expected);
        if (lab->reference)
            continue;
        if (!read_output(expected, got, error))
            return NULL;
        settle_magnitudes(expected);
    }
    return g_steal_pointer(&outputs);
}

GPtrArray *oracle_outputs(const Problem *problem, ReferenceRun run, void *data, GError **error)
{
    GPtrArray *outputs = oracle_strict_outputs(problem, run, data, error);
    if (outputs)
        oracle_allow_cancelling(outputs, run, data);
    return outputs;
}

/* ---- Outputs that are right in more than one way ---- */

bool oracle_is_in_place(const LabParameter *output)
{
    return !output->is_unordered && !output->checker;
}

void oracle_consider(GPtrArray *outputs, const void *const got[LAB_MAX_PARAMETERS])
{
    for (guint n = 0; n < outputs->len; n++) {
        Expected *expected = outputs->pdata[n];
        const LabParameter *output = expected->output->parameter;
        if (output->is_unordered)
            compare_match_order(expected, bytes_for(expected, got));
        if (!output->checker || valid_count(expected) == 0)
            continue;
        g_free(expected->is_accepted);
        g_free(expected->remark);
        expected->is_accepted =
            lab_code_check(expected->problem, expected->output, got, expected->bytes,
                           valid_count(expected) / output->width, &expected->remark);
    }
}

void oracle_consider_run(GPtrArray *outputs, const SimtRun *run, const uint64_t *addresses)
{
    const void *got[LAB_MAX_PARAMETERS] = { 0 };
    for (guint n = 0; n < outputs->len; n++) {
        const Expected *expected = outputs->pdata[n];
        const ptrdiff_t index = expected->output - expected->problem->arguments;
        got[index] = simt_run_contents(run, addresses[index]);
    }
    oracle_consider(outputs, got);
}
