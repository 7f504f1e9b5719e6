#include "grader/lab/problem/oracle.h"

#include "base/error.h"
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
    g_free(expected->bytes);
    g_free(expected->want);
    g_free(expected->magnitude);
    g_free(expected);
}

/* Reads each output into its `want`, or else into its `magnitude`. */
static gboolean read_outputs(GPtrArray *outputs, const void *const *got, bool into_want,
                             GError **error)
{
    for (guint n = 0; n < outputs->len; n++) {
        Expected *expected = outputs->pdata[n];
        const ProblemArgument *output = expected->output;
        const void *bytes = got[output - expected->problem->arguments];
        if (into_want)
            expected->bytes = g_memdup2(bytes, output->size);
        double *values = into_want ? expected->want : expected->magnitude;
        for (uint64_t i = 0; i < output->rows * output->columns; i++) {
            values[i] = element_get(output->parameter->type, bytes, i);
            if (into_want && isnan(values[i]))
                return input_error(
                    error, "lab.reference: it leaves %s[%" G_GUINT64_FORMAT "] unwritten or NaN",
                    output->parameter->name, i);
        }
    }
    return TRUE;
}

/* The same problem with every real input made positive, so that nothing in a sum cancels. Returns
 * the largest input. */
static double make_positive(Problem *problem)
{
    double largest = 0;
    for (uint32_t n = 0; n < problem->lab->n_parameters; n++) {
        const ProblemArgument *input = &problem->arguments[n];
        const ElementType type = input->parameter->type;
        for (uint64_t i = 0;
             input->contents && !element_is_integer(type) && i < input->rows * input->columns;
             i++) {
            const double value = fabs(element_get(type, input->contents, i));
            element_set(type, input->contents, i, value);
            largest = MAX(largest, value);
        }
    }
    return largest;
}

/* The error allowed in a sum grows with the size of its terms, which a reference kernel does not
 * tell us. So an element's magnitude is the largest of its value, its value on positive inputs, and
 * the output's root mean square. A very short output uses the largest input for the last. */
static void settle_magnitudes(const Expected *expected, double largest_input)
{
    const uint64_t count = expected->output->rows * expected->output->columns;
    double squares = 0;
    for (uint64_t i = 0; i < count; i++)
        squares += isfinite(expected->want[i]) ? expected->want[i] * expected->want[i] : 0;
    const double typical = fmax(sqrt(squares / (double)count), count < 16 ? largest_input : 0);
    for (uint64_t i = 0; i < count; i++) {
        const double positive = isfinite(expected->magnitude[i]) ? fabs(expected->magnitude[i]) : 0;
        expected->magnitude[i] = fmax(fmax(positive, fabs(expected->want[i])), typical);
    }
}

static gboolean ask_reference(const Problem *problem, uint64_t seed, ReferenceRun run, void *data,
                              GPtrArray *outputs, GError **error)
{
    const void *got[LAB_MAX_PARAMETERS] = { 0 };
    if (!run(problem, got, data, error) || !read_outputs(outputs, got, true, error))
        return FALSE;
    g_autoptr(Problem) positive =
        problem_new(problem->lab, &problem->shape, seed, UINT64_MAX, error);
    if (!positive)
        return FALSE;
    const double largest_input = make_positive(positive);
    if (run(positive, got, data, NULL)) /* it may refuse such inputs */
        read_outputs(outputs, got, false, NULL);
    for (guint n = 0; n < outputs->len; n++)
        settle_magnitudes(outputs->pdata[n], largest_input);
    return TRUE;
}

GPtrArray *oracle_outputs(const Problem *problem, uint64_t seed, ReferenceRun run, void *data,
                          GError **error)
{
    const Lab *lab = problem->lab;
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func((GDestroyNotify)expected_free);
    for (uint32_t i = 0; i < lab->n_parameters; i++)
        if (lab->parameters[i].role >= ROLE_OUTPUT)
            g_ptr_array_add(outputs, expected_new(problem, &problem->arguments[i]));
    if (!lab->reference && !ask_reference(problem, seed, run, data, outputs, error))
        return NULL;
    return g_steal_pointer(&outputs);
}
