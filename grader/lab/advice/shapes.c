#include "grader/lab/advice/shapes.h"

#include "base/list.h"
#include "grader/lab/spec/shape.h"

#include <string.h>

/* No tile divides these, and they are larger than the usual block. */
enum { RAGGED = 37, OTHER_RAGGED = 19 };

enum { QUICK_RUN = 100000 }; /* warp instructions */

typedef struct {
    Experiments *experiments;
    const Lab *lab;
    SimtProgram *program;
    const uint32_t *order; /* of the arguments, or NULL */
    Shape failing;
} ShapeSearch;

static Verdict verdict_at(const ShapeSearch *search, Shape shape)
{
    const Experiment experiment = { .program = search->program,
                                    .shape = shape,
                                    .order = search->order };
    return experiment_verdict(search->experiments, &experiment);
}

static bool passes(const ShapeSearch *search, Shape shape)
{
    return verdict_at(search, shape) == VERDICT_PASS;
}

/* The shape with the sizes in `which`, a bit for each, set to `size`. */
static Shape with_size(Shape shape, uint32_t which, uint32_t size)
{
    for (uint32_t i = 0; i < shape.n_sizes; i++)
        shape.sizes[i] = which >> i & 1 ? size : shape.sizes[i];
    return shape;
}

static uint32_t every_size(const ShapeSearch *search)
{
    return (1U << search->failing.n_sizes) - 1;
}

/* "M", "M and N" or "M, N and K". */
static char *in_words(const GPtrArray *items)
{
    GString *words = g_string_new(NULL);
    for (guint i = 0; i < items->len; i++)
        g_string_append_printf(words, "%s%s",
                               !i                   ? ""
                               : i + 1 < items->len ? ", "
                                                    : " and ",
                               (char *)items->pdata[i]);
    return g_string_free(words, FALSE);
}

static char *names_of(const Lab *lab, uint32_t which)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (uint32_t i = 0; lab->dimensions[i]; i++)
        if (which >> i & 1)
            g_ptr_array_add(names, lab->dimensions[i]);
    return in_words(names);
}

/* ---- Square shapes ---- */

/* Whether making the sizes in `which` equal, and changing nothing else, makes the code right. A
 * shape that fits in one block can be right by accident, so larger ones are tried as well. */
static bool is_right_when_equal(const ShapeSearch *search, uint32_t which)
{
    uint32_t least = UINT32_MAX, most = 0;
    Shape ragged = search->failing;
    for (uint32_t i = 0; i < ragged.n_sizes; i++) {
        least = which >> i & 1 ? MIN(least, ragged.sizes[i]) : least;
        most = which >> i & 1 ? MAX(most, ragged.sizes[i]) : most;
    }
    const uint32_t others = every_size(search) & ~which;
    /* Odd sizes near the failing ones must fail too, or equality is not what matters. */
    for (uint32_t i = 0; i < ragged.n_sizes; i++)
        ragged.sizes[i] |= 1;
    if (least == most || (least > 2 && verdict_at(search, ragged) == VERDICT_PASS))
        return false;
    return passes(search, with_size(search->failing, which, least)) &&
           passes(search, with_size(search->failing, which, most)) &&
           passes(search, with_size(with_size(ragged, others, OTHER_RAGGED), which, RAGGED)) &&
           passes(search, with_size(with_size(ragged, others, RAGGED), which, OTHER_RAGGED));
}

static bool has_generated_input(const Lab *lab)
{
    for (uint32_t i = 0; i < lab->n_parameters; i++)
        if (lab->parameters[i].generator)
            return true;
    return false;
}

/* The fewest sizes that must be equal, or 0. Where inputs are generated, equal sizes may only make
 * the data easy, as when a sparse matrix has as many entries as rows. */
static uint32_t find_equal_sizes(const ShapeSearch *search)
{
    const uint32_t all = every_size(search);
    if (search->failing.n_sizes < 2 || has_generated_input(search->lab) ||
        !passes(search, with_size(search->failing, all, RAGGED)))
        return 0;
    for (uint32_t pair = 3; pair < all; pair++)
        if (__builtin_popcount(pair) == 2 && is_right_when_equal(search, pair))
            return pair;
    return is_right_when_equal(search, all) ? all : 0;
}

/* ---- Divisible sizes ---- */

/* A size that the usual tiles divide, and this code's blocks too; 0 if the code is not right even
 * with every size set to it. */
static uint32_t find_round_size(const ShapeSearch *search)
{
    const Checker *checker = search->experiments->checker;
    const uint32_t n_sizes = search->failing.n_sizes;
    uint32_t size = n_sizes > 2 ? 128 : n_sizes == 2 ? 256 : 4096;
    const uint32_t threads =
        checker->launches->len ? g_array_index(checker->launches, SeenLaunch, 0).threads : 1;
    uint32_t odd = threads >> __builtin_ctz(threads), root = 1;
    while (root * root < odd)
        root++;
    odd = n_sizes > 1 && root * root == odd ? root : odd;
    if (odd > 1)
        size = n_sizes > 1 && odd <= 15 ? odd * 32 : odd * 256;
    const int64_t before = search->experiments->budget;
    if (passes(search, with_size(search->failing, every_size(search), size)))
        return size;
    /* Code that gives up or faults at once may have a larger tile, and is cheap to try again. */
    const bool was_quick = before - search->experiments->budget < QUICK_RUN;
    return was_quick && passes(search, with_size(search->failing, every_size(search), 2 * size))
               ? 2 * size
               : 0;
}

/* The least divisor of `round` whose multiples the code takes for the sizes in `which`, with the
 * others as in `shape`. 0 if there is none, or if that cannot be told. */
static uint32_t find_divisor(const ShapeSearch *search, Shape shape, uint32_t which, uint32_t round)
{
    for (uint32_t divisor = 1; divisor <= round; divisor++) {
        if (round % divisor)
            continue;
        /* Neither of these is a multiple of a larger divisor of `round`, unless there is none. */
        const uint32_t larger = divisor == round ? 2 * round : round + divisor;
        Verdict verdict = verdict_at(search, with_size(shape, which, divisor));
        if (verdict == VERDICT_PASS)
            verdict = verdict_at(search, with_size(shape, which, larger));
        if (verdict == VERDICT_PASS && divisor < round / 2)
            verdict = verdict_at(search, with_size(shape, which, 3 * divisor));
        if (!experiment_failed(verdict))
            return verdict == VERDICT_PASS ? divisor : 0;
    }
    return 0;
}

/* Fills in a divisor for each size, and returns whether that worked. */
static bool find_divisors(const ShapeSearch *search, uint32_t round, uint32_t *divisors)
{
    Shape shape = with_size(search->failing, every_size(search), round);
    for (uint32_t i = 0; i < shape.n_sizes; i++) {
        divisors[i] = find_divisor(search, shape, 1U << i, round);
        if (!divisors[i])
            return false;
        const uint32_t size = MIN(MAX(search->failing.sizes[i], 3), round);
        shape.sizes[i] = (size + divisors[i] - 1) / divisors[i] * divisors[i];
    }
    return true;
}

/* "M and N are multiples of 16, and K is a multiple of 8". */
static char *describe_divisors(const Lab *lab, const uint32_t *divisors)
{
    g_autoptr(GPtrArray) clauses = list_new();
    for (uint32_t i = 0, said = 0; lab->dimensions[i]; i++) {
        uint32_t alike = 0;
        for (uint32_t j = 0; lab->dimensions[j]; j++)
            alike |= (uint32_t)(divisors[j] == divisors[i]) << j;
        g_autofree char *names = names_of(lab, alike);
        if (divisors[i] > 1 && !(said & alike))
            list_add(clauses, "%s %s of %u", names,
                     alike & (alike - 1) ? "are multiples" : "is a multiple", divisors[i]);
        said |= alike;
    }
    return list_join(clauses, ", and ", G_MAXUINT);
}

/* Whether the check found the code right on a shape of some size that is not divisible. */
static bool has_ragged_success(const ShapeSearch *search, const uint32_t *divisors)
{
    for (char **text = search->experiments->checker->report->shapes; *text; text++) {
        Shape shape;
        bool is_ragged = false, is_sizeable = lab_parse_shape(search->lab, *text, &shape, NULL);
        for (uint32_t i = 0; is_sizeable && i < shape.n_sizes; i++) {
            is_ragged |= shape.sizes[i] % MAX(divisors[i], 1) != 0;
            is_sizeable = shape.sizes[i] > MAX(divisors[i], 16);
        }
        if (is_ragged && is_sizeable)
            return true;
    }
    return false;
}

/* Code that fails only below some size is right on all the multiples of that size too. It differs
 * from code that needs multiples in being right between them. */
static bool is_right_between_multiples(const ShapeSearch *search, Shape shape,
                                       const uint32_t *divisors)
{
    Shape above = shape, below = shape;
    for (uint32_t i = 0; i < shape.n_sizes; i++) {
        above.sizes[i] += divisors[i] > 1 ? 1 : 0;
        below.sizes[i] += divisors[i] > 1 ? 2 * divisors[i] - 1 : 0;
    }
    return passes(search, above) && passes(search, below);
}

/* `equal` has the sizes whose being equal is known to make the code right, if there are any. */
static void seek_divisible(const ShapeSearch *search, uint32_t round, uint32_t equal,
                           ShapeLimit *limit)
{
    uint32_t divisors[LAB_MAX_DIMENSIONS] = { 0 };
    const uint32_t all = every_size(search), n_sizes = search->failing.n_sizes;
    const bool is_square = !find_divisors(search, round, divisors);
    const uint32_t shared =
        is_square && !equal && n_sizes > 1 ? find_divisor(search, search->failing, all, round) : 0;
    if (is_square && shared < 2)
        return;
    Shape shape = search->failing;
    uint32_t largest = 0;
    for (uint32_t i = 0; i < n_sizes; i++) {
        divisors[i] = MAX(is_square ? shared : divisors[i], 1);
        shape.sizes[i] = (shape.sizes[i] + divisors[i] - 1) / divisors[i] * divisors[i];
        largest = MAX(largest, shape.sizes[i]);
    }
    shape = is_square ? with_size(shape, all, largest) : shape;
    if (shape_compare(&shape, &search->failing) == 0 || !passes(search, shape) ||
        is_right_between_multiples(search, shape, divisors))
        return;
    /* That the search by single sizes failed does not yet show that the sizes must be equal. */
    if (is_square &&
        !experiment_failed(verdict_at(search, with_size(shape, 1, largest + shared))) &&
        !experiment_failed(verdict_at(search, with_size(shape, 2, largest + shared))) &&
        !experiment_failed(verdict_at(search, with_size(shape, all & ~3U, largest + shared))))
        return;
    g_autofree char *condition = describe_divisors(search->lab, divisors);
    g_autofree char *names = names_of(search->lab, equal);
    if (equal)
        limit->sentence = g_strdup_printf("The code is right only on divisible sizes, when %s, and "
                                          "on square shapes, when %s are equal.",
                                          condition, names);
    else if (!is_square && has_ragged_success(search, divisors))
        limit->sentence = g_strdup_printf(
            "The code is right on divisible sizes, when %s, but not on all others.", condition);
    else
        limit->sentence = g_strdup_printf("The code is right only on %sdivisible sizes: when %s%s.",
                                          is_square ? "square shapes with " : "", condition,
                                          is_square ? " and equal" : "");
    limit->needs_multiples = true;
    limit->ragged = search->failing;
    limit->rounded_up = shape;
}

/* ---- The order of the arguments ---- */

/* Sizes can be taken for each other, and so can inputs of one type. */
static bool can_stand_for(const Lab *lab, const LabParameter *a, const LabParameter *b)
{
    const char *const *dimensions = (const char *const *)lab->dimensions;
    if (a == b || a->role != b->role || a->type != b->type)
        return a == b;
    return a->role == ROLE_INPUT ||
           (a->role == ROLE_SCALAR && g_strv_contains(dimensions, a->value) &&
            g_strv_contains(dimensions, b->value));
}

/* What the code calls a size of the lab's: the parameter in whose place it expects it. */
static const char *renamed(const Lab *lab, const uint32_t *order, const char *size)
{
    for (uint32_t i = 0; order && i < lab->n_parameters; i++)
        if (lab->parameters[i].role == ROLE_SCALAR &&
            g_strcmp0(lab->parameters[order[i]].value, size) == 0)
            return lab->parameters[i].name;
    return size;
}

/* "A is M x K, B is K x N and C is M x N", in the names that the code uses under `order`. */
static char *describe_matrices(const Lab *lab, const uint32_t *order)
{
    g_autoptr(GPtrArray) clauses = list_new();
    for (const LabParameter *p = lab->parameters; p < lab->parameters + lab->n_parameters; p++)
        if (p->role != ROLE_SCALAR && p->rows)
            list_add(clauses, "%s is %s x %s", p->name, renamed(lab, order, p->rows),
                     renamed(lab, order, p->columns));
    return in_words(clauses);
}

static char *describe_order(const Lab *lab, const uint32_t *order)
{
    g_autoptr(GPtrArray) moved = g_ptr_array_new(), passed = g_ptr_array_new();
    bool moves_inputs = false;
    for (uint32_t i = 0; i < lab->n_parameters; i++)
        if (order[i] != i) {
            g_ptr_array_add(moved, (gpointer)lab->parameters[i].name);
            g_ptr_array_add(passed, (gpointer)lab->parameters[order[i]].name);
            moves_inputs |= lab->parameters[i].role == ROLE_INPUT;
        }
    g_autofree char *names = in_words(moved), *others = in_words(passed);
    g_autofree char *theirs = describe_matrices(lab, order), *ours = describe_matrices(lab, NULL);
    GString *text = g_string_new(NULL);
    if (moved->len == 2)
        g_string_printf(text, "The code is right with %s exchanged", names);
    else
        g_string_printf(text, "The code is right when it is given %s in place of %s", others,
                        names);
    if (lab_is_gemm(lab) && moved->len == 2 && order[4] == 5)
        g_string_append(text, ", which is how LeetGPU names them");
    if (*ours && !moves_inputs)
        g_string_append_printf(text, ". To the code, %s. In this lab, %s", theirs, ours);
    else if (*ours)
        g_string_append_printf(text, ". In this lab, %s", ours);
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}

typedef bool (*OrderTest)(const ShapeSearch *search, uint32_t round);

/* Tries every other order of the arguments from place `at` on, and leaves in `order` the first that
 * passes the test. Later places change first, so sizes are tried before inputs. */
static bool find_order(const ShapeSearch *search, uint32_t *order, uint32_t at, bool has_moved,
                       OrderTest test, uint32_t round)
{
    const Lab *lab = search->lab;
    if (at == lab->n_parameters) {
        ShapeSearch reordered = *search;
        reordered.order = order;
        return has_moved && test(&reordered, round);
    }
    for (uint32_t other = at; other < lab->n_parameters && search->experiments->budget > 0;
         other++) {
        const uint32_t before = order[at];
        if (!can_stand_for(lab, &lab->parameters[at], &lab->parameters[order[other]]))
            continue;
        order[at] = order[other];
        order[other] = before;
        if (find_order(search, order, at + 1, has_moved || other != at, test, round))
            return true;
        order[other] = order[at];
        order[at] = before;
    }
    return false;
}

/* Multiples of `unit` that all differ, so that no two arguments are alike. */
static Shape distinct_sizes(const ShapeSearch *search, uint32_t unit, uint32_t first)
{
    Shape shape = search->failing;
    for (uint32_t i = 0; i < shape.n_sizes; i++)
        shape.sizes[i] = unit * (first + i);
    return shape;
}

static bool is_always_right(const ShapeSearch *search, G_GNUC_UNUSED uint32_t round)
{
    const Experiment experiment = { .program = search->program, .order = search->order };
    return passes(search, distinct_sizes(search, 1, 3)) &&
           experiment_is_always_right(search->experiments, experiment);
}

static bool is_right_on_multiples(const ShapeSearch *search, uint32_t unit)
{
    return passes(search, distinct_sizes(search, unit, 1));
}

static char *seek_order(const ShapeSearch *search, OrderTest test, uint32_t unit,
                        uint32_t order[LAB_MAX_PARAMETERS])
{
    for (uint32_t i = 0; i < LAB_MAX_PARAMETERS; i++)
        order[i] = i;
    return find_order(search, order, 0, false, test, unit) ? describe_order(search->lab, order)
                                                           : NULL;
}

/* Code for another order of the sizes is right on square shapes. If it also needs divisible sizes,
 * only those show that order. */
static void seek_order_on_multiples(const ShapeSearch *search, uint32_t round, ShapeLimit *limit)
{
    uint32_t order[LAB_MAX_PARAMETERS];
    const uint32_t unit = find_divisor(search, search->failing, every_size(search), round);
    if (unit < 2 || !experiment_failed(verdict_at(search, distinct_sizes(search, unit, 1))))
        return;
    g_autofree char *reordered = seek_order(search, is_right_on_multiples, unit, order);
    if (reordered)
        limit->sentence = g_strdup_printf(
            "%s Even then it is right only on divisible sizes, such as multiples of %u.", reordered,
            unit);
}

ShapeLimit shapes_find_limit(Experiments *experiments)
{
    Checker *checker = experiments->checker;
    ShapeSearch search = { experiments, checker->lab, NULL, NULL, experiments->failing };
    ShapeLimit limit = { 0 };
    /* A smaller shape may have shown a lesser fault, and is quicker to vary. */
    for (const Shape *shape = checker->failing_shapes;
         shape < checker->failing_shapes + VERDICT_GOAL_MISSED; shape++)
        if (shape->n_sizes && shape_compare(shape, &search.failing) < 0)
            search.failing = *shape;
    /* Listed inputs cannot be had at another size. */
    if (search.failing.listed)
        return limit;
    /* The optimised build is ten times as quick, but it serves only if it has the fault too. */
    if (checker_wait(checker, &checker->optimised, NULL))
        search.program = checker->optimised.program;
    if (!experiment_failed(verdict_at(&search, search.failing))) {
        search.program = checker->debug.program;
        if (!experiment_failed(verdict_at(&search, search.failing)))
            return limit;
    }

    uint32_t order[LAB_MAX_PARAMETERS];
    limit.sentence = seek_order(&search, is_always_right, 0, order);
    limit.is_reordered = limit.sentence != NULL;
    if (limit.is_reordered)
        return limit;
    const uint32_t equal = find_equal_sizes(&search), round = find_round_size(&search);
    if (round && !equal && search.failing.n_sizes > 1)
        seek_order_on_multiples(&search, round, &limit);
    if (round && !limit.sentence)
        seek_divisible(&search, round, equal, &limit);
    g_autofree char *names = equal ? names_of(search.lab, equal) : NULL;
    if (equal && !limit.sentence)
        limit.sentence =
            g_strdup_printf("The code is right only on square shapes: when %s are equal.", names);
    return limit;
}
