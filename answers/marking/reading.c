#include "answers/marking/reading.h"

#include "base/error.h"

#include <math.h>

static Asked asked_by(const Part *part)
{
    return (Asked){ part->unit, part->whole || part->exact, part->exact };
}

gboolean reading_init(Reading *reading, const Part *part, const char *typed, GError **error)
{
    const Question *question = part->question;
    const Asked asked = asked_by(part);
    reading->part = part;
    if (part->kind == PART_NUMBER)
        return typed_number(typed, &asked, &reading->number, error);
    if (part->kind != PART_FORMULA)
        return picks_read(part, typed, &reading->picks, error);
    for (guint i = 0; i < question->n_symbols; i++)
        reading->symbols[i] = question->symbols[i].name;
    reading->formula = typed_formula(typed, &asked, reading->symbols, question->n_symbols, error);
    return reading->formula != NULL;
}

void reading_clear(Reading *reading)
{
    g_clear_pointer(&reading->formula, formula_free);
}

char *reading_text(const Reading *reading)
{
    const Asked asked = asked_by(reading->part);
    if (reading->part->kind == PART_NUMBER)
        return typed_number_text(&reading->number, &asked);
    return reading->formula ? formula_text(reading->formula)
                            : picks_text(reading->part, &reading->picks);
}

gboolean reading_is_dotted_fraction(const Reading *reading)
{
    const TypedNumber *number = &reading->number;
    return number->thousands != 0 && asked_by(reading->part).whole &&
           number->values[0] != rint(number->values[0]);
}

gboolean reading_refuse_dot(const Reading *reading, GError **error)
{
    const TypedNumber *number = &reading->number;
    return input_error(error, "%.3f may mean %g or %.0f; %s", number->values[0], number->values[0],
                       number->thousands,
                       asked_by(reading->part).whole ? "type a whole number, without a dot"
                                                     : "use a dot only for decimals");
}

gboolean reading_refuse_division(const Reading *reading, GError **error)
{
    return input_error(error,
                       "that comes to %g, or to %.0f if it divides as C does; type the whole "
                       "number, or use floor() or ceil()",
                       reading->number.values[0], reading->number.truncated);
}

gboolean reading_is_plain(const Reading *reading, GError **error)
{
    if (reading->part->kind != PART_NUMBER)
        return TRUE;
    if (reading_is_dotted_fraction(reading))
        return reading_refuse_dot(reading, error);
    return isnan(reading->number.truncated) || reading_refuse_division(reading, error);
}
