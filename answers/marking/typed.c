#include "answers/marking/typed.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

enum { POINTS = 12, FEWEST_POINTS = 3 };

static Asked asked_by(const Part *part)
{
    return (Asked){ part->unit, part->whole || part->exact, part->exact };
}

gboolean typed_answer_init(TypedAnswer *reading, const Part *part, const char *typed,
                           GError **error)
{
    const Asked asked = asked_by(part);
    reading->part = part;
    if (part->kind == PART_NUMBER)
        return typed_number(typed, &asked, &reading->number, error);
    if (part->kind != PART_FORMULA)
        return selection_read(part, typed, &reading->selection, error);
    for (guint i = 0; i < part->n_symbols; i++)
        reading->symbols[i] = part->symbols[i].name;
    reading->formula = typed_formula(typed, &asked, reading->symbols, part->n_symbols, error);
    return reading->formula != NULL;
}

void typed_answer_clear(TypedAnswer *reading)
{
    g_clear_pointer(&reading->formula, formula_free);
}

char *typed_answer_text(const TypedAnswer *reading)
{
    const Asked asked = asked_by(reading->part);
    if (reading->part->kind == PART_NUMBER)
        return typed_number_text(&reading->number, &asked);
    return reading->formula ? formula_text(reading->formula)
                            : selection_text(reading->part, &reading->selection);
}

gboolean reading_is_dotted_fraction(const TypedAnswer *reading)
{
    const TypedNumber *number = &reading->number;
    return number->thousands != 0 && asked_by(reading->part).whole &&
           number->values[0] != rint(number->values[0]);
}

gboolean reading_refuse_dot(const TypedAnswer *reading, GError **error)
{
    const TypedNumber *number = &reading->number;
    return input_error(error, "%.3f may mean %g or %.0f; %s", number->values[0], number->values[0],
                       number->thousands,
                       asked_by(reading->part).whole ? "type a whole number, without a dot"
                                                     : "use a dot only for decimals");
}

gboolean reading_refuse_division(const TypedAnswer *reading, GError **error)
{
    return input_error(error,
                       "that comes to %g, or to %.0f if it divides as C does; type the whole "
                       "number, or use floor() or ceil()",
                       reading->number.values[0], reading->number.truncated);
}

gboolean reading_is_plain(const TypedAnswer *reading, GError **error)
{
    if (reading->part->kind != PART_NUMBER)
        return TRUE;
    if (reading_is_dotted_fraction(reading))
        return reading_refuse_dot(reading, error);
    return isnan(reading->number.truncated) || reading_refuse_division(reading, error);
}

/* ---- Comparing ---- */

static const double rounding_error = 1e-12, formula_error = 1e-9;

gboolean compare_within(double got, double want, double tolerance)
{
    if (want == 0)
        return fabs(got) <= rounding_error;
    return isfinite(want) && fabs(got - want) <= (tolerance + rounding_error) * fabs(want);
}

int compare_number(const TypedNumber *number, double want, double tolerance)
{
    for (guint i = 0; i < number->count; i++)
        if (compare_within(number->values[i], want, tolerance))
            return (int)i;
    return -1;
}

/* Fixed points that spread evenly, with the symbols independent of each other. */
static void make_point(const Part *part, guint number, gboolean even, double *point)
{
    /* The fractional parts of the square roots of the first primes. */
    static const double strides[MAX_SYMBOLS] = { 0.414214, 0.732051, 0.236068, 0.645751,
                                                 0.316625, 0.605551, 0.123106, 0.358899 };
    for (guint i = 0; i < part->n_symbols; i++) {
        const Symbol *symbol = &part->symbols[i];
        const double turns = (number + 1) * strides[i], share = turns - floor(turns);
        point[i] = symbol->low + share * share * (symbol->high - symbol->low);
        if (even)
            point[i] = exp2(rint(log2(point[i])));
        else if (symbol->low >= 1 && symbol->high - symbol->low >= POINTS)
            point[i] = rint(point[i]);
    }
}

static gboolean rounds(const char *formula)
{
    return strstr(formula, "ceil") || strstr(formula, "floor") || strstr(formula, "round");
}

/* Where the answer assumes that tiles divide the matrix, ceil(N/T) is no mistake: such a formula
 * is compared at powers of two. */
static gboolean needs_even_points(const TypedAnswer *reading)
{
    return formula_rounds_tiles(reading->formula) &&
           !rounds(reading->part->ops->answer_text(reading->part));
}

double compare_formula_ratio(const TypedAnswer *reading, Wanted wanted, gconstpointer data)
{
    const gboolean even = needs_even_points(reading);
    double ratio = NAN;
    guint compared = 0;
    for (guint number = 0; number < POINTS; number++) {
        double point[MAX_SYMBOLS];
        make_point(reading->part, number, even, point);
        const double want = wanted(point, data), got = formula_value(reading->formula, point);
        if (!isfinite(want) || (even && fabs(want) < 1))
            continue;
        compared++;
        if (want == 0 && got == 0)
            continue;
        if (!isfinite(got / want) ||
            (!isnan(ratio) && !compare_within(got / want, ratio, formula_error)))
            return NAN;
        ratio = got / want;
    }
    return compared < FEWEST_POINTS ? NAN : isnan(ratio) ? 1 : ratio;
}

gboolean compare_formula(const TypedAnswer *reading, Wanted wanted, gconstpointer data)
{
    return compare_within(compare_formula_ratio(reading, wanted, data), 1,
                          MAX(reading->part->tolerance, formula_error));
}

double compare_true_answer(const double *point, gconstpointer data)
{
    const Part *part = data;
    return part->ops->answer(part, NULL, point);
}

gboolean compare_is_right(const TypedAnswer *reading)
{
    const Part *part = reading->part;
    return reading->formula ? compare_formula(reading, compare_true_answer, part)
                            : compare_number(&reading->number, part->answer, part->tolerance) >= 0;
}
