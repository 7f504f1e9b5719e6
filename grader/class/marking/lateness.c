#include "grader/class/marking/lateness.h"

#include <math.h>
#include <string.h>

enum { DAY = 24 * 60 * 60 };

/* The seconds past the student's deadline lie from `least` to `most`; either may be infinite. */
typedef struct {
    double least, most;
} Delay;

static const Delay ON_TIME = { 0, 0 }, UNKNOWN = { -INFINITY, INFINITY };

gboolean late_rules_have_a_cost(const LateRules *rules)
{
    return rules->flat_percent > 0 || rules->policy.percent_per_day > 0 || rules->policy.uses_bank;
}

static const char *override_value(const Submission *submission, OverrideKind kind)
{
    const Override *override = overrides_find(submission->overrides, kind, NULL, NULL);
    return override ? override->value : NULL;
}

static double seconds_between(GDateTime *earlier, GDateTime *later)
{
    return (double)(g_date_time_to_unix(later) - g_date_time_to_unix(earlier));
}

/* When the work was handed in, if an override, the roster or a Blackboard name says. */
static GDateTime *time_handed_in(const Submission *submission, GDateTime *due)
{
    const char *stated = override_value(submission, OVERRIDE_SUBMITTED), *attempt = NULL;
    stated = stated || !submission->person ? stated : submission->person->submitted;
    for (guint i = 0; i < submission->uploads->len; i++) {
        const LmsName *name = ((const Upload *)submission->uploads->pdata[i])->lms_name;
        if (name && g_strcmp0(name->attempt, attempt) > 0)
            attempt = name->attempt;
    }
    if (stated || !attempt)
        return stated ? term_time(stated, due, FALSE) : NULL;
    g_autofree char *text =
        g_strdup_printf("%.10sT%.2s:%.2s:%.2s", attempt, attempt + 11, attempt + 14, attempt + 17);
    return term_time(text, due, FALSE);
}

/* What the system says, which is relative to the class's deadline. */
static Delay delay_as_flagged(const Submission *submission)
{
    const Person *person = submission->uploads->len > 0 ? submission->person : NULL;
    if (person && person->late_most > 0)
        return (Delay){ MAX(person->late_least, 1), person->late_most };
    gboolean is_flagged = person && person->late;
    for (guint i = 0; i < submission->uploads->len; i++) {
        const LmsName *name = ((const Upload *)submission->uploads->pdata[i])->lms_name;
        is_flagged |= name && name->late;
    }
    return is_flagged ? (Delay){ 1, INFINITY } : ON_TIME;
}

static Delay delay_of(const LateRules *rules, const Submission *submission)
{
    const char *own_text = override_value(submission, OVERRIDE_DUE);
    own_text = own_text || !submission->person ? own_text : submission->person->due;
    g_autoptr(GDateTime) own = own_text ? term_time(own_text, rules->due, TRUE) : NULL;
    GDateTime *due = own ? own : rules->due;
    g_autoptr(GDateTime) handed_in = due ? time_handed_in(submission, due) : NULL;
    if (handed_in)
        return (Delay){ seconds_between(due, handed_in), seconds_between(due, handed_in) };
    if (due && submission->person && submission->person->submitted && late_rules_have_a_cost(rules))
        return UNKNOWN; /* the roster's time cannot be read */
    const Delay flagged = delay_as_flagged(submission);
    if (!own || flagged.most == 0)
        return flagged;
    if (!rules->due)
        return UNKNOWN;
    const double extension = seconds_between(rules->due, own);
    return (Delay){ flagged.least - extension, flagged.most - extension };
}

static double whole_days(const LatePolicy *policy, double seconds)
{
    return MAX(ceil((seconds - (double)policy->grace_seconds) / DAY), 0);
}

/* The fewest and the most days that the work may be late by. */
static void count_days(const LateRules *rules, const Submission *submission, double days[2])
{
    const Override *decided = overrides_find(submission->overrides, OVERRIDE_LATE, NULL, NULL);
    if (decided && isfinite(decided->number)) {
        days[0] = days[1] = decided->number;
        return;
    }
    const Delay delay = delay_of(rules, submission);
    days[0] = MAX(whole_days(&rules->policy, delay.least), decided ? 1 : 0);
    days[1] = whole_days(&rules->policy, delay.most);
    days[1] = days[1] < days[0] ? INFINITY : days[1];
}

static double percent_for(const LateRules *rules, double days)
{
    const LatePolicy *policy = &rules->policy;
    if (days <= 0 || rules->flat_percent > 0 || policy->percent_per_day == 0)
        return days > 0 ? rules->flat_percent : 0;
    return MIN(days * policy->percent_per_day, policy->most_percent);
}

/* Fills in `bank_before`, and gives the reason if it is not known. */
static char *consult_bank(const LateRules *rules, const Submission *submission, Lateness *lateness)
{
    const Override *decided = overrides_find(submission->overrides, OVERRIDE_BANK, NULL, NULL);
    g_autoptr(GPtrArray) ids = submission_ids(submission);
    char *why = NULL;
    lateness->bank_before = !rules->policy.uses_bank ? 0
                            : decided                ? decided->number
                                                     : late_bank_days_left(rules->bank, ids, &why);
    return why;
}

Lateness lateness_of(const LateRules *rules, const Submission *submission)
{
    double days[2];
    count_days(rules, submission, days);
    Lateness lateness = { .is_late = days[1] > 0, .days = days[0] == days[1] ? days[0] : NAN };
    g_autofree char *no_balance = consult_bank(rules, submission, &lateness);
    if (!lateness.is_late)
        return lateness;
    const double bank = lateness.bank_before;
    lateness.percent = percent_for(rules, days[0] - bank);
    lateness.bank_spent = MIN(days[0], bank);
    if (no_balance)
        lateness.doubt = g_strconcat(
            "it is late, and the late days that are left are not known: ", no_balance, NULL);
    else if (lateness.percent != percent_for(rules, days[1] - bank) ||
             lateness.bank_spent != MIN(days[1], bank))
        lateness.doubt =
            g_strdup_printf("it %s late, and the download does not say by how many days",
                            days[0] > 0 ? "is" : "may be");
    if (lateness.doubt) {
        lateness.percent = 0;
        lateness.bank_spent = NAN;
    }
    return lateness;
}

void lateness_clear(Lateness *lateness)
{
    g_clear_pointer(&lateness->doubt, g_free);
}

char *lateness_text(const Lateness *lateness)
{
    if (!lateness->is_late)
        return g_strdup("");
    GString *text = g_string_new("It was handed in late");
    if (lateness->days > 0)
        g_string_append_printf(text, ", by %g day%s", lateness->days,
                               lateness->days == 1 ? "" : "s");
    g_string_append_c(text, '.');
    if (lateness->bank_spent > 0)
        g_string_append_printf(text, " That uses %g of your late days, which leaves %g.",
                               lateness->bank_spent, lateness->bank_before - lateness->bank_spent);
    if (lateness->percent > 0)
        g_string_append_printf(text, " It loses %g%% of its mark.", lateness->percent);
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}
