#include "answers/marking/mark.h"

#include "answers/marking/typed.h"
#include "base/error.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

/* Says what went wrong in a wrong number or formula. */
typedef struct {
    const char *id;       /* NULL when the mistake has no name */
    const char *feedback; /* static, or the part's */
    gboolean named_by_author;
} Mistake;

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
static double distance(const TypedAnswer *reading, guint mistake)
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

static Mistake find_named(const TypedAnswer *reading)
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

static Mistake find_unit_slip(const TypedAnswer *reading, const MeasureUnit *unit, double got,
                              double want)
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

static Mistake find_number_slip(const TypedAnswer *reading)
{
    const Part *part = reading->part;
    const double got = reading->number.values[0], want = part->answer;
    MeasureUnit unit;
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

static Mistake find_formula_slip(const TypedAnswer *reading)
{
    if (compare_formula_ratio(reading, compare_true_answer, reading->part) > 0)
        return (Mistake){ .id = "constant-factor",
                          "The formula has the right shape, but its constant factor is wrong." };
    return (Mistake){ .feedback = "That formula gives other values. Try it on a small case." };
}

/* Tries the exercise's own named mistakes, and then the slips that any question invites. */
static Mistake mistake_find(const TypedAnswer *reading)
{
    const Mistake named = find_named(reading);
    if (named.id)
        return named;
    return reading->formula ? find_formula_slip(reading) : find_number_slip(reading);
}

/* ---- Follow-through: an answer worked correctly from the learner's own earlier ones ---- */

typedef struct {
    const Part *part;
    TypedAnswer given[MAX_INPUTS];
    gboolean readable[MAX_INPUTS];
    guint alternative; /* which reading of a wrong number is being tried */
} Inputs;

static void inputs_clear(Inputs *inputs)
{
    for (guint i = 0; i < inputs->part->n_inputs; i++)
        typed_answer_clear(&inputs->given[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inputs, inputs_clear)

static double input_value(const Inputs *inputs, guint i, const double *point)
{
    const Part *input = inputs->part->inputs[i];
    const TypedAnswer *given = &inputs->given[i];
    if (input->kind == PART_FORMULA && !point)
        return NAN;
    if (!inputs->readable[i])
        return input->kind == PART_FORMULA ? input->ops->answer(input, NULL, point) : input->answer;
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
    const double answer = inputs->part->ops->answer(inputs->part, values, point);
    return answer == 0 ? NAN : answer;
}

static gboolean selection_follows(const TypedAnswer *reading, const Inputs *inputs)
{
    const Part *part = reading->part;
    double values[MAX_INPUTS];
    if (!input_values(inputs, NULL, values))
        return FALSE;
    guint selected = 0, following = 0;
    for (guint i = 0; i < reading->selection.count; i++)
        selected |= 1U << reading->selection.options[i];
    for (guint i = 0; i < part->n_options; i++)
        following |= part->ops->option_follows(part, i, values) ? 1U << i : 0;
    return part->kind == PART_CHOICE ? (selected & following) != 0 : selected == following;
}

static gboolean follows(const TypedAnswer *reading, const Inputs *inputs)
{
    switch (reading->part->kind) {
    case PART_NUMBER:
        return compare_number(&reading->number, followed_answer(NULL, inputs),
                              reading->part->tolerance) >= 0;
    case PART_FORMULA:
        return compare_formula(reading, followed_answer, inputs);
    case PART_CHOICE:
    case PART_SEVERAL:
        return selection_follows(reading, inputs);
    default:
        return FALSE;
    }
}

/* A negative number for an amount is no real attempt, so nothing follows from it. */
static gboolean is_impossible(const TypedAnswer *given)
{
    return !given->formula && given->number.values[0] < 0 && given->part->answer >= 0;
}

/* Whether `reading`, which is not the true answer, follows from the `earlier` answers. `cause` gets
 * the first earlier part that was answered wrongly, or NULL when the earlier answers were right and
 * only their rounding was carried on. */
static gboolean follow_through(const TypedAnswer *reading, const char *const *earlier,
                               const Part **cause)
{
    const Part *part = reading->part;
    *cause = NULL;
    if (!earlier || !part->n_inputs)
        return FALSE;
    g_auto(Inputs) inputs = { .part = part };
    guint alternatives = 0;
    for (guint i = 0; i < part->n_inputs; i++) {
        const char *typed = earlier[part->inputs[i]->index];
        TypedAnswer *given = &inputs.given[i];
        inputs.readable[i] = typed && typed_answer_init(given, part->inputs[i], typed, NULL);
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

/* ---- Marks ---- */

static Mark invalid(const GError *error)
{
    g_autofree char *reason = text_printable(error->message);
    if (g_ascii_isalpha(reason[0]) && g_ascii_isalpha(reason[1]))
        reason[0] = g_ascii_toupper(reason[0]);
    return (Mark){ .verdict = MARK_INVALID,
                   .value = NAN,
                   .read_as = g_strdup(""),
                   .feedback = g_strconcat(reason, ".", NULL) };
}

static Mark refused(const TypedAnswer *reading, gboolean (*refuse)(const TypedAnswer *, GError **))
{
    g_autoptr(GError) error = NULL;
    refuse(reading, &error);
    return invalid(error);
}

/* Takes `feedback`. */
static Mark marked(const TypedAnswer *reading, MarkVerdict verdict, double credit, char *feedback)
{
    return (Mark){ .verdict = verdict,
                   .credit = credit,
                   .value = reading->part->kind == PART_NUMBER ? reading->number.values[0] : NAN,
                   .read_as = feedback ? typed_answer_text(reading) : NULL,
                   .feedback = feedback };
}

static Mark mark_right(TypedAnswer *reading, MarkFlags flags)
{
    const Part *part = reading->part;
    TypedNumber *number = &reading->number;
    if (part->kind == PART_NUMBER) { /* show the reading that was right */
        number->values[0] = number->values[compare_number(number, part->answer, part->tolerance)];
        number->count = 1;
    }
    const char *unused = NULL;
    char *feedback = NULL;
    if (!(flags & MARK_BRIEF))
        feedback = part_has_options(part) ? selection_feedback(part, &reading->selection, &unused)
                                          : g_strdup("");
    return marked(reading, MARK_CORRECT, 1, feedback);
}

static Mark mark_followed(const TypedAnswer *reading, const Part *cause)
{
    char *feedback =
        cause ? g_strdup_printf("This follows correctly from your answer to `%s`, so it earns its "
                                "points. That answer is wrong, so the true one here differs too.",
                                cause->id)
              : g_strdup("This follows correctly from your rounded earlier answer.");
    Mark mark = marked(reading, MARK_CORRECT, 1, feedback);
    mark.follow_through = cause != NULL;
    return mark;
}

static Mark mark_wrong(const TypedAnswer *reading)
{
    const Part *part = reading->part;
    const char *id = NULL;
    Mark mark;
    if (part_has_options(part)) {
        mark = marked(reading, MARK_WRONG, selection_credit(part, &reading->selection),
                      selection_feedback(part, &reading->selection, &id));
    } else {
        const Mistake mistake = mistake_find(reading);
        const double thousands = reading->number.thousands;
        if ((thousands != 0 && compare_within(thousands, part->answer, part->tolerance)) ||
            (reading_is_dotted_fraction(reading) && !mistake.named_by_author))
            return refused(reading, reading_refuse_dot);
        if (part->kind == PART_NUMBER && reading->number.truncated == part->answer)
            return refused(reading, reading_refuse_division);
        id = mistake.id;
        mark = marked(reading, MARK_WRONG, 0, g_strdup(mistake.feedback));
    }
    mark.mistake = id;
    return mark;
}

static gboolean is_blank(const char *typed, GError **error)
{
    return !typed[strspn(typed, " \t\r\n")] && !input_error(error, "The answer is blank.");
}

static Mark mark_written(const char *typed)
{
    g_autoptr(GError) error = NULL;
    if (is_blank(typed, &error))
        return invalid(error);
    return (Mark){ MARK_RECORDED, .value = NAN, g_strdup(""),
                   g_strdup("Your instructor marks this by hand.") };
}

Mark mark_part(const Part *part, const char *typed, const char *const *earlier, MarkFlags flags)
{
    if (!typed && flags & MARK_BRIEF)
        return (Mark){ .verdict = MARK_UNANSWERED, .value = NAN };
    if (!typed)
        return (Mark){ MARK_UNANSWERED, .value = NAN, g_strdup(""), g_strdup("Not answered.") };
    if (part->kind == PART_WRITTEN)
        return mark_written(typed);

    g_autoptr(GError) error = NULL;
    g_auto(TypedAnswer) reading = { 0 };
    if (!typed_answer_init(&reading, part, typed, &error))
        return invalid(error);
    if (part->assessed && !(flags & MARK_REVEAL))
        return !reading_is_plain(&reading, &error)
                   ? invalid(error)
                   : marked(&reading, MARK_RECORDED, 0,
                            g_strdup("This exercise is assessed: the verdict comes with grading."));

    if (part_has_options(part) ? selection_credit(part, &reading.selection) == 1
                               : compare_is_right(&reading))
        return mark_right(&reading, flags);
    const Part *cause = NULL;
    return follow_through(&reading, earlier, &cause) ? mark_followed(&reading, cause)
                                                     : mark_wrong(&reading);
}

void mark_clear(Mark *mark)
{
    g_clear_pointer(&mark->read_as, g_free);
    g_clear_pointer(&mark->feedback, g_free);
}

Marks *mark_parts(const Part *parts, guint n_parts, const char *const *typed, MarkFlags flags)
{
    Marks *marks = g_malloc(sizeof *marks + n_parts * sizeof(Mark));
    *marks = (Marks){ .n_parts = n_parts };
    for (guint i = 0; i < n_parts; i++) {
        const Part *part = &parts[i];
        marks->parts[i] = mark_part(part, typed ? typed[i] : NULL, typed, flags);
        marks->points += marks->parts[i].credit * part->points;
        marks->max_points += part->points;
    }
    return marks;
}

void marks_free(Marks *marks)
{
    for (guint i = 0; marks && i < marks->n_parts; i++)
        mark_clear(&marks->parts[i]);
    g_free(marks);
}

char *mark_preview(const Part *part, const char *typed, GError **error)
{
    if (part->kind == PART_WRITTEN)
        return is_blank(typed, error) ? NULL : g_strdup(part->file ? "a path" : "text");
    g_auto(TypedAnswer) reading = { 0 };
    if (!typed_answer_init(&reading, part, typed, error) || !reading_is_plain(&reading, error))
        return NULL;
    return typed_answer_text(&reading);
}

const char *mark_verdict_name(MarkVerdict verdict)
{
    static const char *const names[] = { "unanswered", "invalid", "wrong", "correct", "recorded" };
    return names[verdict];
}
