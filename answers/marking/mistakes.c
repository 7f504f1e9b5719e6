#include "answers/marking/mistakes.h"

#include <math.h>

/* Three significant figures. */
static const double rounding = 0.005;

typedef struct {
    const Part *part;
    guint mistake;
} Named;

static double named_value(const double *point, gconstpointer data)
{
    const Named *named = data;
    return named->part->ops->mistake_value(named->part, named->mistake, point);
}

/* How far the answer is from what the mistake gives, or infinity when it is not that. */
static double distance(const Reading *reading, guint mistake)
{
    const Part *part = reading->part;
    if (reading->formula)
        return compare_formula(reading, named_value, &(Named){ part, mistake }) ? 0 : INFINITY;
    /* A count that should have been rounded is a fraction, typed to only a few figures. */
    const double value = part->ops->mistake_value(part, mistake, NULL);
    const double tolerance = part->exact && value != rint(value) ? 2 * rounding : part->tolerance;
    const int at = compare_number(&reading->number, value, tolerance);
    if (at < 0 || (tolerance > part->tolerance &&
                   reading->number.values[at] == rint(reading->number.values[at])))
        return INFINITY;
    return fabs(reading->number.values[at] - value);
}

static Mistake find_named(const Reading *reading)
{
    const Part *part = reading->part;
    double nearest = INFINITY;
    guint best = 0;
    for (guint i = 0; i < part->n_mistakes; i++) {
        const double error = distance(reading, i);
        if (error < nearest) {
            nearest = error;
            best = i;
        }
    }
    if (isinf(nearest))
        return (Mistake){ 0 };
    return (Mistake){ part->ops->mistake_id(part, best), part->ops->mistake_feedback(part, best),
                      TRUE };
}

/* Whether `ratio` is `base` to a power from `least` to `most`, or the inverse of one. */
static gboolean is_power(double ratio, double base, int least, int most)
{
    for (int power = least; power <= most; power++)
        if (compare_within(ratio, pow(base, power), rounding) ||
            compare_within(ratio, pow(base, -power), rounding))
            return TRUE;
    return FALSE;
}

static Mistake find_unit_slip(const Reading *reading, const Unit *unit, double got, double want)
{
    const gboolean prefixed = unit->scale > 1 || reading->number.has_unit;
    if (unit->dimension.byte && prefixed && is_power(got / want, 1.024, 1, 4))
        return (Mistake){ .id = "gb-for-gib",
                          "Decimal and binary prefixes are mixed up: GB is 10^9 bytes and GiB is "
                          "2^30, and likewise for MB and MiB." };
    if (unit->percent && is_power(got / want, 100, 1, 1))
        return (Mistake){ .id = "fraction-for-percent",
                          "That is off by a factor of 100: the fraction 0.5 is 50%." };
    if (unit->percent && compare_within(got, 100 - want, rounding))
        return (Mistake){ .id = "complement", "That is the share of everything else." };
    if (!dimension_is_none(unit->dimension) &&
        (is_power(got / want, 1000, 1, 4) || is_power(got / want, 1024, 1, 4)))
        return (Mistake){ .id = "wrong-prefix",
                          "That is off by a prefix such as K, M or G. A number without a unit is "
                          "read in the unit asked for." };
    if (unit->dimension.flop && unit->dimension.byte && compare_within(got, 1 / want, rounding))
        return (Mistake){ .id = "inverted", "That is upside down: divide the FLOPs by the bytes." };
    return (Mistake){ 0 };
}

static Mistake find_number_slip(const Reading *reading)
{
    const Part *part = reading->part;
    const double got = reading->number.values[0], want = part->answer;
    Unit unit;
    unit_parse(part->unit, &unit, NULL);
    const Mistake slip = find_unit_slip(reading, &unit, got, want);
    if (slip.id)
        return slip;
    if (part->exact && got != rint(got))
        return (Mistake){ .id = "not-whole", "This is a count, so it is a whole number." };
    if (!part->exact && is_power(got / want, 10, 1, 12))
        return (Mistake){ .id = "power-of-ten",
                          "The digits are right, but the power of ten is not." };
    if (!part->exact && is_power(got / want, 2, 1, 1))
        return (Mistake){ .id = "factor-of-two", "That is off by a factor of two." };
    if (!compare_within(got, want, MAX(0.03, 3 * part->tolerance)))
        return (Mistake){ .feedback = "That is not the value." };
    return (Mistake){ .feedback = part->exact ? "That is close, but a count must be exact."
                                              : "That is close, but outside the tolerance. Round "
                                                "only at the end, to three significant figures." };
}

static Mistake find_formula_slip(const Reading *reading)
{
    if (compare_formula_ratio(reading, compare_true_answer, reading->part) > 0)
        return (Mistake){ .id = "constant-factor",
                          "The formula has the right shape, but its constant factor is wrong." };
    return (Mistake){ .feedback = "That formula gives other values. Try it on a small case." };
}

Mistake mistake_find(const Reading *reading)
{
    const Mistake named = find_named(reading);
    if (named.id)
        return named;
    return reading->formula ? find_formula_slip(reading) : find_number_slip(reading);
}
