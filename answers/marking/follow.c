#include "answers/marking/follow.h"

#include "answers/marking/compare.h"

#include <math.h>

typedef struct {
    const Part *part;
    Reading given[MAX_INPUTS];
    gboolean readable[MAX_INPUTS];
    guint alternative; /* which reading of a wrong number is being tried */
} Inputs;

static void inputs_clear(Inputs *inputs)
{
    for (guint i = 0; i < inputs->part->n_inputs; i++)
        reading_clear(&inputs->given[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inputs, inputs_clear)

static double input_value(const Inputs *inputs, guint i, const double *point)
{
    const Part *input = inputs->part->inputs[i];
    const Reading *given = &inputs->given[i];
    if (input->kind == PART_FORMULA && !point)
        return NAN;
    if (!inputs->readable[i])
        return input->kind == PART_FORMULA ? part_answer(input, NULL, point) : input->answer;
    if (given->formula)
        return formula_value(given->formula, point);
    const int right = compare_number(&given->number, input->answer, input->tolerance);
    return given->number
        .values[right >= 0 ? (guint)right : MIN(inputs->alternative, given->number.count - 1)];
}

static gboolean input_values(const Inputs *inputs, const double *point, double *values)
{
    for (guint i = 0; i < inputs->part->n_inputs; i++) {
        values[i] = input_value(inputs, i, point ? point : inputs->part->point);
        if (!isfinite(values[i]))
            return FALSE;
    }
    return TRUE;
}

/* Zero follows from zero without any work, so it earns nothing. */
static double followed_answer(const double *point, gconstpointer data)
{
    const Inputs *inputs = data;
    double values[MAX_INPUTS];
    if (!input_values(inputs, point, values))
        return NAN;
    const double answer = part_answer(inputs->part, values, point);
    return answer == 0 ? NAN : answer;
}

static gboolean picks_follow(const Reading *reading, const Inputs *inputs)
{
    const Part *part = reading->part;
    double values[MAX_INPUTS];
    if (!input_values(inputs, NULL, values))
        return FALSE;
    guint picked = 0, following = 0;
    for (guint i = 0; i < reading->picks.count; i++)
        picked |= 1U << reading->picks.options[i];
    for (guint i = 0; i < part->n_options; i++)
        following |= part_option_follows(part, i, values) ? 1U << i : 0;
    return part->kind == PART_CHOICE ? (picked & following) != 0 : picked == following;
}

static gboolean follows(const Reading *reading, const Inputs *inputs)
{
    switch (reading->part->kind) {
    case PART_NUMBER:
        return compare_number(&reading->number, followed_answer(NULL, inputs),
                              reading->part->tolerance) >= 0;
    case PART_FORMULA:
        return compare_formula(reading, followed_answer, inputs);
    case PART_CHOICE:
    case PART_SEVERAL:
        return picks_follow(reading, inputs);
    default:
        return FALSE;
    }
}

/* No amount is below 0, so such a number is no attempt to work from. */
static gboolean is_impossible(const Reading *given)
{
    return !given->formula && given->number.values[0] < 0 && given->part->answer >= 0;
}

gboolean follow_through(const Reading *reading, const char *const *earlier, const Part **cause)
{
    const Part *part = reading->part;
    *cause = NULL;
    if (!earlier || !part->n_inputs)
        return FALSE;
    g_auto(Inputs) inputs = { .part = part };
    guint alternatives = 0;
    for (guint i = 0; i < part->n_inputs; i++) {
        const char *typed = earlier[part->inputs[i]->index];
        Reading *given = &inputs.given[i];
        inputs.readable[i] = typed && reading_init(given, part->inputs[i], typed, NULL);
        if (!inputs.readable[i])
            continue;
        if (is_impossible(given))
            return FALSE;
        alternatives = MAX(alternatives, MAX(given->number.count, 1));
        if (!*cause && !compare_is_right(given))
            *cause = part->inputs[i];
    }
    for (; inputs.alternative < alternatives; inputs.alternative++)
        if (follows(reading, &inputs))
            return TRUE;
    return FALSE;
}
