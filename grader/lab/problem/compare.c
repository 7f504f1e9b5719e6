#include "grader/lab/problem/compare.h"

#include "expr/number.h"
#include "grader/lab/advice/pattern.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void mismatch_free(Mismatch *mismatch)
{
    if (!mismatch)
        return;
    g_free(mismatch->message);
    g_free(mismatch->advice);
    g_free(mismatch->map);
    g_free(mismatch);
}

bool comparison_close(const Comparison *comparison, double got, double want, double magnitude)
{
    if (!isfinite(want))
        return got == want;
    return fabs(got - want) <= comparison->relative * magnitude +
                                   comparison->roundoff * fabs(want) + comparison->within;
}

static const int64_t *longs_of(const Expected *expected)
{
    return expected->output->parameter->type == ELEMENT_LONG ? expected->bytes : NULL;
}

static bool is_right(const Comparison *comparison, const Expected *expected, uint64_t i)
{
    if (expected->is_accepted)
        return expected->is_accepted[i / expected->output->parameter->width];
    const bool matches = longs_of(expected) && comparison->within == 0
                             ? longs_of(expected)[i] == ((const int64_t *)comparison->got)[i]
                             : comparison_close(comparison, comparison_got(comparison, i),
                                                expected->want[i], expected->magnitude[i]);
    return matches || (expected->other && is_right(comparison, expected->other, i));
}

static void classify(Comparison *comparison, const SimtRun *run, uint64_t address)
{
    const Expected *expected = comparison->expected;
    const uint32_t size = element_size(expected->output->parameter->type);
    const uint64_t blank = UINT64_MAX;
    for (uint64_t i = 0; i < comparison->count; i++) {
        const uint8_t *bytes = (const uint8_t *)comparison->got + i * size;
        MapCell cell = CELL_RIGHT;
        if (*bytes == 0xff && memcmp(bytes, &blank, size) == 0 &&
            (run ? !simt_run_was_written(run, address + i * size)
                 : !is_right(comparison, expected, i)))
            cell = CELL_UNWRITTEN;
        else if (!is_right(comparison, expected, i))
            cell = CELL_WRONG;
        comparison->cells[i] = cell;
        comparison->n_wrong += cell != CELL_RIGHT;
        comparison->n_unwritten += cell == CELL_UNWRITTEN;
    }
}

static void describe_value(GString *message, ElementType type, double got, double want)
{
    const int figures = element_figures(type);
    if (isfinite(got))
        g_string_append_printf(message, " is %.*g where it should be %.*g, off by %.*g.", figures,
                               got, figures, want, element_is_integer(type) ? figures : 2,
                               fabs(got - want));
    else
        g_string_append_printf(message, " is %s where it should be %.7g.",
                               isnan(got) ? "NaN" : "infinite", want);
}

/* For an element whose right value is not settled by its place. */
static void describe_refused(const Comparison *comparison, uint64_t i, GString *message)
{
    const Expected *expected = comparison->expected;
    const LabParameter *output = expected->output->parameter;
    const int figures = element_figures(output->type);
    const double got = comparison_got(comparison, i);
    g_string_append_printf(message, " is %.*g", figures, got);
    if (output->checker) {
        g_string_append_printf(message, ", which the lab's checker refuses.%s%s",
                               expected->remark ? " " : "",
                               expected->remark ? expected->remark : "");
        return;
    }
    uint64_t times = 0;
    for (uint64_t at = 0; at < comparison->count; at++)
        times += comparison_close(comparison, got, expected->want[at], expected->magnitude[at]);
    g_string_append_printf(message, ", which %s. The order does not matter, but %.*g is missing.",
                           times == 0   ? "does not belong in the result"
                           : times == 1 ? "should be in the result only once"
                                        : "is in the result too often",
                           figures, expected->want[i]);
}

static void describe_first(const Comparison *comparison, GString *message)
{
    uint64_t i = 0;
    while (comparison->cells[i] == CELL_RIGHT)
        i++;
    g_autofree char *element = problem_describe_element(comparison->expected->output, i);
    g_string_append(message, element);
    const double got = comparison_got(comparison, i), want = comparison->expected->want[i];
    const ElementType type = comparison->expected->output->parameter->type;
    const int64_t *longs = longs_of(comparison->expected);
    if (comparison->cells[i] == CELL_UNWRITTEN && comparison->expected->output->parameter->checker)
        g_string_append(message, " was never written.");
    else if (comparison->cells[i] == CELL_UNWRITTEN &&
             comparison->expected->output->parameter->is_unordered)
        g_string_append_printf(
            message, " was never written. The order does not matter, but %.*g is missing.",
            element_figures(type), want);
    else if (comparison->cells[i] == CELL_UNWRITTEN)
        g_string_append_printf(message, " was never written; it should be %.*g.",
                               element_figures(type), want);
    else if (!oracle_is_in_place(comparison->expected->output->parameter))
        describe_refused(comparison, i, message);
    else if (longs)
        g_string_append_printf(message, " is %" PRId64 " where it should be %" PRId64 ".",
                               ((const int64_t *)comparison->got)[i], longs[i]);
    else
        describe_value(message, type, got, want);
}

static Mismatch *describe(const Comparison *comparison)
{
    GString *message = g_string_new(NULL);
    Mismatch *mismatch = g_new0(Mismatch, 1);
    if (comparison->count > 1) {
        g_autofree char *wrong = number_format((double)comparison->n_wrong, 3);
        g_autofree char *count = number_format((double)comparison->count, 3);
        g_string_printf(message, "%s of the %s elements of %s %s wrong. ", wrong, count,
                        comparison->name, comparison->n_wrong == 1 ? "is" : "are");
        mismatch->map = pattern_map(comparison);
    }
    describe_first(comparison, message);
    pattern_explain(comparison, mismatch, message);
    mismatch->n_wrong = comparison->n_wrong;
    mismatch->message = g_string_free(message, FALSE);
    mismatch->output = comparison->name;
    mismatch->count = comparison->count;
    mismatch->n_unwritten = comparison->n_unwritten;
    return mismatch;
}

static void allow_errors(Comparison *comparison, const Problem *problem, const LabParameter *output)
{
    const ElementType type = output->type;
    comparison->within = output->within;
    comparison->relative = problem_error_bound(problem) * MIN(element_roundoff(type), 0x1p-24);
    /* A reference kernel's own output may have been rounded the other way. */
    comparison->roundoff = element_size(type) < 4 ? 2 * element_roundoff(type) : 0;
}

char *compare_element(const Problem *problem, const ProblemArgument *output, uint64_t index,
                      const ElementValue *got)
{
    const double value = element_get(output->parameter->type, got, 0);
    double want, magnitude;
    problem_expect(problem, index, 1, &want, &magnitude);
    Comparison comparison = { 0 };
    allow_errors(&comparison, problem, output->parameter);
    if (comparison_close(&comparison, value, want, magnitude))
        return NULL;
    g_autofree char *element = problem_describe_element(output, index);
    GString *message = g_string_new(element);
    describe_value(message, output->parameter->type, value, want);
    return g_string_free(message, FALSE);
}

/* The caller frees its `cells`. */
static Comparison compare(const Expected *expected, const void *got, const SimtRun *run,
                          uint64_t address)
{
    const ProblemArgument *output = expected->output;
    Comparison comparison = {
        .expected = expected,
        .name = output->parameter->name,
        .rows = output->rows,
        .columns = output->columns - expected->n_ignored,
        .count = output->rows * output->columns - expected->n_ignored,
        .is_matrix = output->parameter->rows != NULL,
        .got = got,
        .cells = g_malloc(output->rows * output->columns),
    };
    allow_errors(&comparison, expected->problem, output->parameter);
    classify(&comparison, run, address);
    return comparison;
}

Mismatch *compare_output(const Expected *expected, const void *got, const SimtRun *run,
                         uint64_t address)
{
    const Comparison comparison = compare(expected, got, run, address);
    Mismatch *mismatch = comparison.n_wrong ? describe(&comparison) : NULL;
    g_free(comparison.cells);
    return mismatch;
}

bool *compare_each(const Expected *expected, const SimtRun *run, uint64_t address)
{
    const Comparison comparison = compare(expected, simt_run_contents(run, address), run, address);
    bool *is_wrong = g_new0(bool, comparison.count + expected->n_ignored);
    for (uint64_t i = 0; i < comparison.count; i++)
        is_wrong[i] = comparison.cells[i] != CELL_RIGHT;
    g_free(comparison.cells);
    return is_wrong;
}

/* ---- Outputs in any order ---- */

typedef struct {
    double value, magnitude;
    int64_t exact; /* of a long */
    uint64_t index;
} Ranked;

/* NaN comes last. */
static int by_value(const void *a, const void *b)
{
    const Ranked *first = a, *second = b;
    if (isnan(first->value) || isnan(second->value))
        return (bool)isnan(first->value) - (bool)isnan(second->value);
    if (first->value != second->value)
        return first->value < second->value ? -1 : 1;
    if (first->exact != second->exact)
        return first->exact < second->exact ? -1 : 1;
    return (first->index > second->index) - (first->index < second->index);
}

/* `magnitudes` may be NULL. The caller frees the result. */
static Ranked *rank_values(ElementType type, const void *bytes, const double *magnitudes,
                           uint64_t count)
{
    Ranked *ranked = g_new(Ranked, count + 1);
    for (uint64_t i = 0; i < count; i++)
        ranked[i] = (Ranked){ element_get(type, bytes, i), magnitudes ? magnitudes[i] : 0,
                              type == ELEMENT_LONG ? ((const int64_t *)bytes)[i] : 0, i };
    qsort(ranked, count, sizeof *ranked, by_value);
    return ranked;
}

static void put_right_value(Expected *expected, uint64_t index, const Ranked *right)
{
    const ElementType type = expected->output->parameter->type;
    expected->want[index] = right->value;
    expected->magnitude[index] = right->magnitude;
    if (type == ELEMENT_LONG)
        ((int64_t *)expected->bytes)[index] = right->exact;
    else
        element_set(type, expected->bytes, index, right->value);
}

/* Walks up both sorted lists together. What finds no partner gathers at the start of its list. */
void compare_match_order(Expected *expected, const void *got)
{
    const LabParameter *output = expected->output->parameter;
    const uint64_t count = expected->output->columns - expected->n_ignored;
    g_autofree Ranked *theirs = rank_values(output->type, got, NULL, count);
    g_autofree Ranked *ours =
        rank_values(output->type, expected->bytes, expected->magnitude, count);
    Comparison comparison = { 0 };
    allow_errors(&comparison, expected->problem, output);
    uint64_t n_extra = 0, n_missing = 0;
    for (uint64_t g = 0, w = 0; g < count || w < count;) {
        if (g < count && w < count && (theirs[g].exact == ours[w].exact || output->within > 0) &&
            comparison_close(&comparison, theirs[g].value, ours[w].value, ours[w].magnitude))
            put_right_value(expected, theirs[g++].index, &ours[w++]);
        else if (w == count || (g < count && by_value(&theirs[g], &ours[w]) < 0))
            theirs[n_extra++] = theirs[g++];
        else
            ours[n_missing++] = ours[w++];
    }
    for (uint64_t i = 0; i < n_missing; i++)
        put_right_value(expected, theirs[i].index, &ours[i]);
}
