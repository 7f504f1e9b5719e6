#include "grader/lab/problem/reference.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

enum { STENCIL_RADIUS = 2, PANEL_DEPTH = 128 /* so that a panel fits in L1 */ };

static uint64_t length(const Problem *problem, uint32_t n)
{
    const ProblemArgument *buffer = problem_buffer(problem, n);
    return buffer->rows * buffer->columns;
}

static double at(const ProblemArgument *buffer, uint64_t index)
{
    return buffer->contents ? element_get(buffer->parameter->type, buffer->contents, index)
                            : problem_input(buffer, index);
}

static uint64_t few_terms(G_GNUC_UNUSED const Problem *problem)
{
    return 1;
}

static bool same_lengths(const Problem *problem)
{
    for (uint32_t n = 1; problem_buffer(problem, n); n++)
        if (length(problem, n) != length(problem, 0))
            return false;
    return true;
}

static bool gemm_fits(const Problem *problem)
{
    const ProblemArgument *a = problem_buffer(problem, 0), *b = problem_buffer(problem, 1);
    const ProblemArgument *c = problem_buffer(problem, 2);
    return a->columns == b->rows && c->rows == a->rows && c->columns == b->columns;
}

static uint64_t gemm_terms(const Problem *problem)
{
    return problem_buffer(problem, 0)->columns;
}

/* A block of B, and the elements of C that are asked for. */
typedef struct {
    uint64_t left, width, k, depth;
    double *values;
    uint64_t first, count;
    double *want, *magnitude;
} Panel;

static void pack_panel(const ProblemArgument *b, const Panel *panel)
{
    for (uint64_t k = 0; k < panel->depth; k++)
        for (uint64_t j = 0; j < panel->width; j++)
            panel->values[k * PANEL_WIDTH + j] =
                at(b, (panel->k + k) * b->columns + panel->left + j);
}

/* Adds the products of one row of A to the elements of C from `start` on. */
static void add_row(PanelProduct *product, const Panel *panel, const double *row, uint64_t start)
{
    double sums[PANEL_WIDTH], magnitudes[PANEL_WIDTH];
    product(row + panel->k, panel->values, panel->depth, sums, magnitudes);
    for (uint64_t j = 0; j < panel->width; j++) {
        const uint64_t place = start + j - panel->first; /* wraps if it is before the first */
        if (place < panel->count) {
            panel->want[place] += sums[j];
            panel->magnitude[place] += magnitudes[j];
        }
    }
}

static void gemm_expect(const Problem *problem, uint64_t first, uint64_t count, double *want,
                        double *magnitude)
{
    static PanelProduct *const products[] = { ISA_EACH(panel_product) };
    PanelProduct *const product = products[isa_best()];
    const ProblemArgument *a = problem_buffer(problem, 0), *b = problem_buffer(problem, 1);
    const uint64_t n = b->columns, depth = b->rows;
    const uint64_t top = first / n, rows = (first + count - 1) / n - top + 1;
    const uint64_t begin = rows == 1 ? first % n : 0, end = rows == 1 ? begin + count : n;

    g_autofree double *strip = g_malloc_n(rows * depth, sizeof(double));
    for (uint64_t i = 0; i < rows * depth; i++)
        strip[i] = at(a, top * depth + i);
    memset(want, 0, count * sizeof(double));
    memset(magnitude, 0, count * sizeof(double));
    g_autofree double *values = g_malloc0_n(PANEL_DEPTH * PANEL_WIDTH, sizeof(double));
    Panel panel = {
        .values = values, .first = first, .count = count, .want = want, .magnitude = magnitude
    };
    for (panel.left = begin; panel.left < end; panel.left += PANEL_WIDTH)
        for (panel.k = 0; panel.k < depth; panel.k += PANEL_DEPTH) {
            panel.width = MIN(PANEL_WIDTH, end - panel.left);
            panel.depth = MIN(PANEL_DEPTH, depth - panel.k);
            pack_panel(b, &panel);
            for (uint64_t row = 0; row < rows; row++)
                add_row(product, &panel, strip + row * depth, (top + row) * n + panel.left);
        }
}

static void add_expect(const Problem *problem, uint64_t first, uint64_t count, double *want,
                       double *magnitude)
{
    const ProblemArgument *a = problem_buffer(problem, 0), *b = problem_buffer(problem, 1);
    for (uint64_t i = 0; i < count; i++) {
        const double x = at(a, first + i), y = at(b, first + i);
        want[i] = x + y;
        magnitude[i] = fabs(x) + fabs(y);
    }
}

static bool dot_fits(const Problem *problem)
{
    return length(problem, 0) == length(problem, 1) && length(problem, 2) == 1;
}

static uint64_t dot_terms(const Problem *problem)
{
    return length(problem, 0);
}

static void dot_expect(const Problem *problem, G_GNUC_UNUSED uint64_t first,
                       G_GNUC_UNUSED uint64_t count, double *want, double *magnitude)
{
    const ProblemArgument *a = problem_buffer(problem, 0), *b = problem_buffer(problem, 1);
    *want = *magnitude = 0;
    for (uint64_t i = 0; i < a->rows * a->columns; i++) {
        const double term = at(a, i) * at(b, i);
        *want += term;
        *magnitude += fabs(term);
    }
}

static void stencil_expect(const Problem *problem, uint64_t first, uint64_t count, double *want,
                           double *magnitude)
{
    const ProblemArgument *in = problem_buffer(problem, 0);
    const uint64_t n = length(problem, 0);
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t centre = first + i, end = MIN(centre + STENCIL_RADIUS + 1, n);
        want[i] = magnitude[i] = 0;
        for (uint64_t j = centre - MIN(centre, STENCIL_RADIUS); j < end; j++) {
            want[i] += at(in, j);
            magnitude[i] += fabs(at(in, j));
        }
    }
}

static bool transpose_fits(const Problem *problem)
{
    const ProblemArgument *in = problem_buffer(problem, 0), *out = problem_buffer(problem, 1);
    return in->rows == out->columns && in->columns == out->rows;
}

static void transpose_expect(const Problem *problem, uint64_t first, uint64_t count, double *want,
                             double *magnitude)
{
    const ProblemArgument *in = problem_buffer(problem, 0);
    for (uint64_t i = 0; i < count; i++) {
        want[i] = at(in, (first + i) % in->rows * in->columns + (first + i) / in->rows);
        magnitude[i] = fabs(want[i]);
    }
}

/* ---- The same as sums of terms ---- */

/* A dot product is the only element of a 1 x 1 product. */
static ReferenceTerm product_term(const Problem *problem, uint64_t cell, uint64_t k)
{
    const uint64_t depth = problem->lab->reference->terms(problem),
                   columns = problem_buffer(problem, 2)->columns;
    return (ReferenceTerm){ k < depth ? 2 : 0,
                            { { 0, cell / columns * depth + k },
                              { 1, k * columns + cell % columns } } };
}

static ReferenceTerm add_term(G_GNUC_UNUSED const Problem *problem, uint64_t cell, uint64_t k)
{
    return (ReferenceTerm){ k < 2, { { (uint32_t)k, cell } } };
}

static ReferenceTerm stencil_term(const Problem *problem, uint64_t cell, uint64_t k)
{
    const uint64_t index = cell - MIN(cell, STENCIL_RADIUS) + k;
    return (ReferenceTerm){ index < MIN(cell + STENCIL_RADIUS + 1, length(problem, 0)),
                            { { 0, index } } };
}

static ReferenceTerm transpose_term(const Problem *problem, uint64_t cell, uint64_t k)
{
    const ProblemArgument *in = problem_buffer(problem, 0);
    return (ReferenceTerm){ k == 0, { { 0, cell % in->rows * in->columns + cell / in->rows } } };
}

/* ---- The same in 64-bit integers, which wrap as a kernel's do ---- */

static uint64_t whole(const Problem *problem, uint32_t n, uint64_t index)
{
    const ProblemArgument *buffer = problem_buffer(problem, n);
    return buffer->parameter->type == ELEMENT_LONG ? ((const uint64_t *)buffer->contents)[index]
                                                   : (uint64_t)(int64_t)at(buffer, index);
}

static uint64_t long_value(const Problem *problem, uint64_t cell)
{
    uint64_t sum = 0;
    ReferenceTerm term;
    for (uint64_t k = 0; (term = problem->lab->reference->term(problem, cell, k)).n_factors; k++) {
        uint64_t product = 1;
        for (uint32_t f = 0; f < term.n_factors; f++)
            product *= whole(problem, term.factors[f].buffer, term.factors[f].index);
        sum += product;
    }
    return sum;
}

uint64_t *reference_longs(const Problem *problem, const ProblemArgument *output)
{
    const Reference *reference = problem->lab->reference;
    bool is_whole = output->parameter->type == ELEMENT_LONG;
    for (uint32_t n = 0; n < reference->n_inputs; n++)
        is_whole &= element_is_integer(problem_buffer(problem, n)->parameter->type);
    uint64_t *values = is_whole ? g_malloc(output->size) : NULL;
    for (uint64_t cell = 0; values && cell < output->rows * output->columns; cell++)
        values[cell] = long_value(problem, cell);
    return values;
}

static const Reference references[] = {
    { "gemm", "inputs of M x K and K x N, then an output of M x N", 2, true, gemm_fits, gemm_terms,
      gemm_expect, product_term },
    { "vector-add", "two inputs, then an output, all of one length", 2, false, same_lengths,
      few_terms, add_expect, add_term },
    { "dot-product", "two inputs of one length, then an output of one element", 2, true, dot_fits,
      dot_terms, dot_expect, product_term },
    { "stencil", "an input, then an output of the same length", 1, false, same_lengths, few_terms,
      stencil_expect, stencil_term },
    { "transpose", "an input of R x C, then an output of C x R", 1, false, transpose_fits,
      few_terms, transpose_expect, transpose_term },
};

const Reference *reference_find(const char *name, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(references); i++)
        if (g_str_equal(name, references[i].name))
            return &references[i];
    g_autoptr(GString) names = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(references); i++)
        g_string_append_printf(names, "%s, ", references[i].name);
    input_error(error, "must be %sor the path of a .cu file", names->str);
    return NULL;
}

gboolean reference_accepts(const Reference *reference, const Problem *problem, GError **error)
{
    bool fits = !problem_buffer(problem, reference->n_inputs + 1);
    for (uint32_t n = 0; fits && n <= reference->n_inputs; n++) {
        const ProblemArgument *buffer = problem_buffer(problem, n);
        fits = buffer &&
               buffer->parameter->role == (n < reference->n_inputs ? ROLE_INPUT : ROLE_OUTPUT);
    }
    return (fits && reference->fits(problem)) ||
           input_error(error, "the reference \"%s\" needs these buffers: %s", reference->name,
                       reference->needs);
}
