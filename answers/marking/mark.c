#include "answers/marking/mark.h"

#include "answers/marking/compare.h"
#include "answers/marking/follow.h"
#include "answers/marking/mistakes.h"
#include "answers/marking/options.h"
#include "base/text.h"

#include <math.h>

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

static Mark refused(const Reading *reading, gboolean (*refuse)(const Reading *, GError **))
{
    g_autoptr(GError) error = NULL;
    refuse(reading, &error);
    return invalid(error);
}

/* Takes `feedback`. */
static Mark marked(const Reading *reading, MarkVerdict verdict, double credit, char *feedback)
{
    return (Mark){ .verdict = verdict,
                   .credit = credit,
                   .value = reading->part->kind == PART_NUMBER ? reading->number.values[0] : NAN,
                   .read_as = feedback ? reading_text(reading) : NULL,
                   .feedback = feedback };
}

static Mark mark_right(Reading *reading, MarkFlags flags)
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
        feedback = part_has_options(part) ? options_feedback(part, &reading->picks, &unused)
                                          : g_strdup("");
    return marked(reading, MARK_CORRECT, 1, feedback);
}

static Mark mark_followed(const Reading *reading, const Part *cause)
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

static Mark mark_wrong(const Reading *reading)
{
    const Part *part = reading->part;
    const char *id = NULL;
    Mark mark;
    if (part_has_options(part)) {
        mark = marked(reading, MARK_WRONG, options_credit(part, &reading->picks),
                      options_feedback(part, &reading->picks, &id));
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

Mark mark_part(const Part *part, const char *typed, const char *const *earlier, MarkFlags flags)
{
    if (!typed && flags & MARK_BRIEF)
        return (Mark){ .verdict = MARK_UNANSWERED, .value = NAN };
    if (!typed)
        return (Mark){ MARK_UNANSWERED, .value = NAN, g_strdup(""), g_strdup("Not answered.") };

    g_autoptr(GError) error = NULL;
    g_auto(Reading) reading = { 0 };
    if (!reading_init(&reading, part, typed, &error))
        return invalid(error);
    if (part->question->item->assessed && !(flags & MARK_REVEAL))
        return !reading_is_plain(&reading, &error)
                   ? invalid(error)
                   : marked(&reading, MARK_RECORDED, 0,
                            g_strdup("This exercise is assessed: the verdict comes with grading."));

    if (part_has_options(part) ? options_credit(part, &reading.picks) == 1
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

Marks *mark_question(const Question *question, const char *const *typed, MarkFlags flags)
{
    Marks *marks = g_malloc(sizeof *marks + question->n_parts * sizeof(Mark));
    *marks = (Marks){ .n_parts = question->n_parts };
    for (guint i = 0; i < question->n_parts; i++) {
        const Part *part = &question->parts[i];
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
    g_auto(Reading) reading = { 0 };
    if (!reading_init(&reading, part, typed, error) || !reading_is_plain(&reading, error))
        return NULL;
    return reading_text(&reading);
}

const char *mark_verdict_name(MarkVerdict verdict)
{
    static const char *const names[] = { "unanswered", "invalid", "wrong", "correct", "recorded" };
    return names[verdict];
}
