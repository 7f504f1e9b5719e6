/* Each test asks whether one known mistake explains the wrong elements. If so it appends the cause
 * to `text` and returns true. */
#include "grader/lab/advice/pattern.h"

#include "grader/lab/problem/reference.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { SAMPLE_SIZE = 24, TELLING_SIDE = 16, MOST_SHOWN = 8 };

/* Of the sums that are taken apart: outside these, some piece fits by chance. */
enum { SHORTEST_SUM = 8, LONGEST_SUM = 1100 };

typedef struct {
    const Comparison *all;
    uint64_t sample[SAMPLE_SIZE]; /* written but wrong, spread over the output */
    uint32_t n_sampled;
    const ProblemArgument *a, *b; /* when the output is their product */
    uint64_t depth;
    Mismatch *mismatch; /* for a test to note what it found */
} Evidence;

static bool is_close(const Evidence *e, uint64_t cell, double value)
{
    const double magnitude = MAX(e->all->expected->magnitude[cell], fabs(value));
    return comparison_close(e->all, comparison_got(e->all, cell), value, magnitude);
}

/* An output with only a few different values, such as counts or flags, fits a rearrangement or a
 * factor by chance. */
static bool is_varied(const Evidence *e)
{
    uint32_t distinct = 0;
    for (uint32_t i = 0; i < e->n_sampled; i++) {
        uint32_t same = 0;
        while (same < i &&
               comparison_got(e->all, e->sample[same]) != comparison_got(e->all, e->sample[i]))
            same++;
        distinct += same == i;
    }
    return distinct >= 3;
}

/* ---- Mistakes in the values ---- */

/* A product summed over k from `from` up to `to`, with either operand read transposed. */
typedef struct {
    uint64_t from, to;
    bool a_transposed, b_transposed;
} Product;

static double term(const Evidence *e, uint64_t cell, uint64_t k, const Product *product)
{
    const uint64_t m = e->all->rows, n = e->all->columns, row = cell / n, column = cell % n;
    const uint64_t in_a = product->a_transposed ? k * m + row : row * e->depth + k;
    const uint64_t in_b = product->b_transposed ? column * e->depth + k : k * n + column;
    return element_get(e->a->parameter->type, e->a->contents, in_a) *
           element_get(e->b->parameter->type, e->b->contents, in_b);
}

static bool is_product(const Evidence *e, Product product)
{
    for (uint32_t i = 0; i < e->n_sampled; i++) {
        double sum = 0;
        for (uint64_t k = product.from; k < product.to; k++)
            sum += term(e, e->sample[i], k, &product);
        if (!is_close(e, e->sample[i], sum))
            return false;
    }
    return e->n_sampled > 0;
}

static bool has_transposed_operand(const Evidence *e, GString *text)
{
    for (int which = 1; e->a && which <= 3; which++) {
        if (!is_product(e, (Product){ 0, e->depth, which & 1, which & 2 }))
            continue;
        g_string_append_printf(text, "The values are what you get by reading %s%s%s transposed.",
                               which & 1 ? e->a->parameter->name : "", which == 3 ? " and " : "",
                               which & 2 ? e->b->parameter->name : "");
        return true;
    }
    return false;
}

/* How many terms from one end make the sample's values; 0 if no number does. Some partial sum is
 * near any one value by chance, so a small sample is held only against the likely cuts. */
static uint64_t terms_summed(const Evidence *e, bool from_start)
{
    if (e->depth < SHORTEST_SUM || !e->n_sampled || comparison_got(e->all, e->sample[0]) == 0)
        return 0;
    double sum = 0;
    for (uint64_t count = 1; count < e->depth; count++) {
        const uint64_t from = from_start ? 0 : e->depth - count, cut = from_start ? count : from;
        sum += term(e, e->sample[0], from_start ? count - 1 : from, &(Product){ 0 });
        if ((e->n_sampled > 2 || cut % 32 == 0 || cut == 1 || cut == e->depth - 1) &&
            is_close(e, e->sample[0], sum) &&
            is_product(e, (Product){ from, from + count, 0, 0 })) {
            e->mismatch->first_term = from;
            return e->mismatch->n_terms = count;
        }
    }
    return 0;
}

static bool lacks_last_terms(const Evidence *e, GString *text)
{
    const uint64_t count = terms_summed(e, true);
    if (count)
        g_string_append_printf(text,
                               "The sum stops early: it holds the first %" PRIu64 " of its %" PRIu64
                               " products.",
                               count, e->depth);
    return count > 0;
}

static bool lacks_first_terms(const Evidence *e, GString *text)
{
    const uint64_t count = terms_summed(e, false);
    if (count == 1)
        g_string_append(text, e->all->count > 1 ? "Each holds only the last of its products."
                                                : "It holds only the last of its products.");
    else if (count)
        g_string_append_printf(
            text, "The sum holds only the last %" PRIu64 " of its %" PRIu64 " products.", count,
            e->depth);
    return count > 0;
}

/* A short sum can be tried without each choice of its products. */
static bool lacks_some_terms(const Evidence *e, GString *text)
{
    const uint32_t every =
        e->a && e->n_sampled && e->depth < SHORTEST_SUM ? (1U << e->depth) - 1 : 0;
    for (uint32_t kept = 1; kept < every; kept++) {
        bool fits = true;
        for (uint32_t i = 0; fits && i < e->n_sampled; i++) {
            double sum = 0;
            for (uint64_t k = 0; k < e->depth; k++)
                sum += kept >> k & 1 ? term(e, e->sample[i], k, &(Product){ 0 }) : 0;
            fits = sum != 0 && is_close(e, e->sample[i], sum);
        }
        if (!fits)
            continue;
        g_string_append_printf(text, "Of its %" PRIu64 " products, the sum holds only %s", e->depth,
                               kept & (kept - 1) ? "those at indices" : "the one at index");
        for (uint32_t rest = kept; rest; rest &= rest - 1)
            g_string_append_printf(text, " %d%s", __builtin_ctz(rest),
                                   rest & (rest - 1) ? "," : ".");
        return true;
    }
    return false;
}

/* In a transpose this is also "rows and columns swapped", but the cause is another. */
static bool is_copy(const Evidence *e, GString *text)
{
    const ProblemArgument *input = problem_buffer(e->all->expected->problem, 0);
    if (!e->all->is_matrix || !is_varied(e) || !input->contents ||
        input->size != e->all->expected->output->size ||
        memcmp(input->contents, e->all->got, input->size) != 0)
        return false;
    g_string_append_printf(text, "%s is a plain copy of %s.", e->all->name, input->parameter->name);
    return true;
}

/* Every element must fit, the right ones too: in a symmetric picture, a few wrong ones would. */
static bool is_transposed(const Evidence *e, GString *text)
{
    const uint64_t rows = e->all->rows, columns = e->all->columns;
    const double *want = e->all->expected->want;
    bool stored = e->all->is_matrix && is_varied(e), loaded = stored;
    for (uint64_t cell = 0; cell < e->all->count && (stored || loaded); cell++) {
        const bool is_blank = e->all->cells[cell] == CELL_UNWRITTEN;
        stored =
            stored && (is_blank || is_close(e, cell, want[cell % rows * columns + cell / rows]));
        loaded =
            loaded && (is_blank || is_close(e, cell, want[cell % columns * rows + cell / columns]));
    }
    if (stored || loaded)
        g_string_append_printf(text, "%s holds the right values with rows and columns swapped.",
                               e->all->name);
    return stored || loaded;
}

static bool is_shifted(const Evidence *e, GString *text)
{
    for (int shift = -4;
         e->n_sampled > 3 && is_varied(e) && 2 * e->all->n_wrong > e->all->count && shift <= 4;
         shift++) {
        uint32_t agreeing = 0;
        for (const uint64_t *cell = e->sample; cell < e->sample + e->n_sampled; cell++) {
            const uint64_t other = *cell + (uint64_t)shift;
            agreeing += other < e->all->count && is_close(e, *cell, e->all->expected->want[other]);
        }
        if (agreeing * 4 >= e->n_sampled * 3) {
            g_string_append_printf(text, "%s[i] holds what belongs in %s[i %c %d].", e->all->name,
                                   e->all->name, shift < 0 ? '-' : '+', ABS(shift));
            return true;
        }
    }
    return false;
}

static bool is_scaled(const Evidence *e, GString *text)
{
    const double *want = e->all->expected->want;
    double cross = 0, square = 0;
    for (const uint64_t *cell = e->sample; cell < e->sample + e->n_sampled; cell++) {
        cross += comparison_got(e->all, *cell) * want[*cell];
        square += want[*cell] * want[*cell];
    }
    const double factor = cross / square;
    /* A lone value is some multiple of the right one, so only a whole number of times says
     * anything. */
    const bool is_whole = e->all->count == 1 && factor > 1.5 && factor < 5000 &&
                          fabs(factor / round(factor) - 1) < 1e-5;
    bool scaled = (is_varied(e) || is_whole) && factor != 0;
    for (const uint64_t *cell = e->sample; cell < e->sample + e->n_sampled; cell++)
        scaled = scaled && comparison_close(e->all, comparison_got(e->all, *cell) / factor,
                                            want[*cell], e->all->expected->magnitude[*cell]);
    if (scaled)
        g_string_append_printf(text, "%s is %.6g times the right one.",
                               is_whole ? "The value" : "Every wrong value", factor);
    e->mismatch->factor = scaled ? factor : 0;
    return scaled;
}

static bool is_not_finite(const Evidence *e, GString *text)
{
    for (uint32_t i = 0; i < e->n_sampled; i++)
        if (isfinite(comparison_got(e->all, e->sample[i])))
            return false;
    if (e->n_sampled)
        g_string_append(text, "The wrong values are NaN or infinite.");
    return e->n_sampled > 0;
}

static bool is_zero(const Evidence *e, GString *text)
{
    for (uint32_t i = 0; i < e->n_sampled; i++)
        if (comparison_got(e->all, e->sample[i]) != 0)
            return false;
    if (e->n_sampled > 1)
        g_string_append(text, "Every wrong value is zero.");
    return e->n_sampled > 0;
}

static bool lacks_precision(const Evidence *e, GString *text)
{
    const Expected *expected = e->all->expected;
    double worst = 0, largest = 0;
    for (uint64_t i = 0; i < e->all->count; i++)
        largest = MAX(largest, fabs(expected->want[i]));
    for (uint64_t i = 0; i < e->all->count; i++) {
        const double error = fabs(comparison_got(e->all, i) - expected->want[i]);
        if (e->all->cells[i] && !(error <= MIN(expected->magnitude[i] / 64, largest / 64)))
            return false;
        worst = e->all->cells[i] ? MAX(worst, error / expected->magnitude[i]) : worst;
    }
    if (e->all->relative > 0)
        g_string_append_printf(text,
                               "The values are close, but the error is up to %.3g times what "
                               "rounding can explain.",
                               worst / e->all->relative);
    return e->all->relative > 0;
}

/* ---- Mistakes in which elements are reached ---- */

static bool is_never_written(const Evidence *e, GString *text)
{
    if (e->all->n_unwritten == e->all->count && e->all->count > 1)
        g_string_append_printf(text, "Nothing was stored anywhere in %s.", e->all->name);
    return e->all->n_unwritten == e->all->count;
}

static bool is_partly_written(const Evidence *e, GString *text)
{
    if (e->all->n_unwritten)
        g_string_append_printf(text, "No thread stored %" PRIu64 " of them.", e->all->n_unwritten);
    return e->all->n_unwritten > 0;
}

static uint64_t first_wrong(const Comparison *all, uint64_t stride, uint64_t count)
{
    uint64_t i = 0;
    while (i < count && all->cells[i * stride] == CELL_RIGHT)
        i++;
    return i;
}

/* Right in a rectangle at the origin, and wrong everywhere else. */
static bool lacks_edge_tiles(const Evidence *e, GString *text)
{
    const Comparison *all = e->all;
    const uint64_t rows = first_wrong(all, all->columns, all->rows);
    const uint64_t columns = first_wrong(all, 1, all->columns);
    if (rows * columns < 2 || rows * columns != all->count - all->n_wrong)
        return false;
    for (uint64_t row = 0; row < rows; row++)
        for (uint64_t column = 0; column < columns; column++)
            if (all->cells[row * all->columns + column] != CELL_RIGHT)
                return false;
    g_string_append(text, "Only the first ");
    if (rows < all->rows)
        g_string_append_printf(text, "%" PRIu64 " of %" PRIu64 " rows%s", rows, all->rows,
                               columns < all->columns ? " and " : "");
    if (columns < all->columns)
        g_string_append_printf(text, "%" PRIu64 " of %" PRIu64 " %s", columns, all->columns,
                               all->is_matrix ? "columns" : "elements");
    g_string_append(text, " are right.");
    return true;
}

/* Wrong only within a few elements of a multiple of some block size, or of an end. */
static bool is_wrong_at_borders(const Evidence *e, GString *text)
{
    const Comparison *all = e->all;
    for (uint64_t period = 1024; !all->is_matrix && all->count > 32 && period >= 32; period /= 2) {
        uint64_t i = 0;
        while (i < all->count && (!all->cells[i] || (i + 4) % period < 8 || i + 4 >= all->count))
            i++;
        if (i < all->count)
            continue;
        g_string_append_printf(text, "They lie at the ends of %s", all->name);
        if (period < all->count)
            g_string_append_printf(text, " or beside multiples of %" PRIu64, period);
        g_string_append_c(text, '.');
        return true;
    }
    return false;
}

static bool is_strided(const Evidence *e, GString *text)
{
    const Comparison *all = e->all;
    uint64_t stride = 1;
    while (stride < all->count && all->cells[stride] != CELL_RIGHT)
        stride++;
    if (stride == 1 || stride * 2 >= all->count)
        return false;
    for (uint64_t i = 0; i < all->count; i++)
        if ((all->cells[i] == CELL_RIGHT) != (i % stride == 0))
            return false;
    g_string_append_printf(text, "Only elements 0, %" PRIu64 ", %" PRIu64 " and so on are right.",
                           stride, 2 * stride);
    return true;
}

static bool repeats_every(const Comparison *all, uint64_t side)
{
    for (uint64_t row = 0; row < all->rows; row++)
        for (uint64_t column = 0; column < all->columns; column++)
            if (all->cells[row * all->columns + column] !=
                all->cells[row % side * all->columns + column % side])
                return false;
    return true;
}

static bool repeats_in_each_tile(const Evidence *e, GString *text)
{
    const Comparison *all = e->all;
    for (uint64_t side = 2; all->n_wrong < all->count && side * 2 <= all->columns; side *= 2)
        if (repeats_every(all, side)) {
            g_string_append_printf(text, "The same places are wrong in every tile of %" PRIu64 ".",
                                   side);
            return true;
        }
    return false;
}

/* How much a pattern tells. What a small shape shows by accident ranks below no pattern at all, so
 * that it is reported only when every failing shape agrees. */
enum { RANK_ACCIDENT, RANK_NONE, RANK_PLACE, RANK_VALUE };

/* The first that fits is the shape's pattern. It has advice only where the values alone prove it.
 */
static const struct {
    const char *name;
    bool (*test)(const Evidence *evidence, GString *text);
    int rank;
    const char *advice;
} patterns[] = {
    { "never_written", is_never_written, RANK_ACCIDENT, NULL },
    { "transposed", has_transposed_operand, RANK_VALUE,
      "The matrices are row-major: element (row, column) is at row * width + column." },
    { "copied", is_copy, RANK_VALUE, NULL },
    { "transposed", is_transposed, RANK_VALUE,
      "The matrices are row-major: element (row, column) is at row * width + column." },
    { "missing_last_k_tile", lacks_last_terms, RANK_VALUE, NULL },
    { "missing_first_terms", lacks_first_terms, RANK_VALUE, NULL },
    { "missing_terms", lacks_some_terms, RANK_PLACE, NULL },
    { "scaled", is_scaled, RANK_VALUE, NULL },
    { "shifted", is_shifted, RANK_VALUE, "An index is off by that constant." },
    { "edge_tiles", lacks_edge_tiles, RANK_PLACE, NULL },
    { "strided", is_strided, RANK_PLACE, NULL },
    { "borders", is_wrong_at_borders, RANK_PLACE, NULL },
    { "every_tile", repeats_in_each_tile, RANK_PLACE, NULL },
    { "partly_written", is_partly_written, RANK_NONE, NULL },
    { "not_finite", is_not_finite, RANK_NONE, NULL },
    { "zero", is_zero, RANK_ACCIDENT, NULL },
    { "precision", lacks_precision, RANK_ACCIDENT, NULL },
};

/* ---- The inputs of a small case, for working it out by hand ---- */

static void list_values(GString *text, const ProblemArgument *input, uint64_t first,
                        uint64_t stride, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++)
        g_string_append_printf(
            text, "%s%.*g", i ? ", " : " ", element_figures(input->parameter->type),
            element_get(input->parameter->type, input->contents, first + i * stride));
    g_string_append_c(text, '.');
}

static void show_inputs(const Evidence *e, GString *text)
{
    const Problem *problem = e->all->expected->problem;
    const uint64_t cell = first_wrong(e->all, 1, e->all->count), columns = e->all->columns;
    if (e->a && e->all->is_matrix && e->depth <= MOST_SHOWN) {
        g_string_append_printf(text, " Row %" PRIu64 " of %s is", cell / columns,
                               e->a->parameter->name);
        list_values(text, e->a, cell / columns * e->depth, 1, e->depth);
        g_string_append_printf(text, " Column %" PRIu64 " of %s is", cell % columns,
                               e->b->parameter->name);
        list_values(text, e->b, cell % columns, columns, e->depth);
        return;
    }
    for (uint32_t i = 0; i < problem->lab->n_parameters; i++) {
        const ProblemArgument *input = &problem->arguments[i];
        const uint64_t count = input->rows * input->columns;
        if (input->contents && count <= 2 * MOST_SHOWN) {
            g_string_append_printf(text, " The array %s holds", input->parameter->name);
            list_values(text, input, 0, 1, count);
        } else if (input->contents && count == e->all->count && !e->all->is_matrix) {
            g_string_append_printf(text, " %s[%" PRIu64 "] is", input->parameter->name, cell);
            list_values(text, input, cell, 1, 1);
        }
    }
}

static Evidence gather(const Comparison *all, Mismatch *mismatch)
{
    Evidence evidence = { .all = all, .mismatch = mismatch };
    const uint64_t written = all->n_wrong - all->n_unwritten, step = written / SAMPLE_SIZE + 1;
    for (uint64_t i = 0, seen = 0; i < all->count; i++)
        if (all->cells[i] == CELL_WRONG && seen++ % step == 0)
            evidence.sample[evidence.n_sampled++] = i;

    const Problem *problem = all->expected->problem;
    const Reference *reference = problem->lab->reference;
    if (reference && reference->is_product && reference->terms(problem) <= LONGEST_SUM) {
        evidence.a = problem_buffer(problem, 0);
        evidence.b = problem_buffer(problem, 1);
        evidence.depth = reference->terms(problem);
    }
    return evidence;
}

void pattern_explain(const Comparison *comparison, Mismatch *mismatch, GString *message)
{
    const Evidence evidence = gather(comparison, mismatch);
    g_autoptr(GString) cause = g_string_new(NULL);
    gsize i = 0;
    /* Where several results are right, the reference's values prove nothing about the cause. */
    const bool has_one_answer = oracle_is_in_place(comparison->expected->output->parameter);
    while (i < G_N_ELEMENTS(patterns) &&
           !((has_one_answer ||
              (patterns[i].rank < RANK_PLACE && patterns[i].test != lacks_precision)) &&
             patterns[i].test(&evidence, cause)))
        i++;
    const bool is_known = i < G_N_ELEMENTS(patterns);
    mismatch->pattern = is_known ? patterns[i].name : "unknown";
    mismatch->advice = g_strdup(is_known ? patterns[i].advice : NULL);
    /* Of equals, prefer an output large enough to show where the mistakes lie. */
    const int rank = is_known ? patterns[i].rank : RANK_NONE;
    const uint64_t side =
        comparison->is_matrix ? MIN(comparison->rows, comparison->columns) : comparison->count;
    mismatch->rank = 2 * rank + (rank == RANK_PLACE ? side > TELLING_SIDE : comparison->count > 1);
    if (cause->len)
        g_string_append_printf(message, " %s", cause->str);
    if (rank != RANK_VALUE && !comparison->n_unwritten)
        show_inputs(&evidence, message);
}

/* ---- The picture of the wrong elements ---- */

enum { MAP_ROWS = 12, MAP_COLUMNS = 64 };

/* A power of two, so that marks line up with tiles. */
static uint64_t cells_per_mark(uint64_t cells, uint64_t marks)
{
    uint64_t step = 1;
    while (step * marks < cells)
        step *= 2;
    return step;
}

static char mark(const Comparison *comparison, uint64_t top, uint64_t height, uint64_t left,
                 uint64_t width)
{
    uint64_t counts[3] = { 0 };
    for (uint64_t row = top; row < MIN(top + height, comparison->rows); row++)
        for (uint64_t column = left; column < MIN(left + width, comparison->columns); column++)
            counts[comparison->cells[row * comparison->columns + column]]++;
    if (!counts[CELL_WRONG] && !counts[CELL_UNWRITTEN])
        return '.';
    if (counts[CELL_RIGHT])
        return '+';
    return counts[CELL_WRONG] ? 'X' : '?';
}

char *pattern_map(const Comparison *comparison)
{
    const uint64_t height = cells_per_mark(comparison->rows, MAP_ROWS);
    const uint64_t width = cells_per_mark(comparison->columns, MAP_COLUMNS);
    GString *map = g_string_new(NULL);
    for (uint64_t top = 0; top < comparison->rows; top += height) {
        if (comparison->is_matrix)
            g_string_append_printf(map, "%4" PRIu64 " ", top);
        for (uint64_t left = 0; left < comparison->columns; left += width)
            g_string_append_c(map, mark(comparison, top, height, left, width));
        g_string_append_c(map, '\n');
    }
    g_string_append(map, ". right   X wrong   ? never written");
    if (height * width > 1) {
        g_string_append_printf(map, "   + partly right\neach mark is ");
        if (comparison->is_matrix)
            g_string_append_printf(map, "%" PRIu64 " x ", height);
        g_string_append_printf(map, "%" PRIu64 " elements of %s", width, comparison->name);
    }
    return g_string_free(g_string_append_c(map, '\n'), FALSE);
}
