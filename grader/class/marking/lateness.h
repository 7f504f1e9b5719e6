/* How late a submission is, and what that costs.
 *
 * The deadline is the assignment's, or the student's own. Days are counted from the end of the
 * grace period, and a part of a day counts whole. Days from the student's bank are spent first, and
 * the rest cost the course's rate. Some systems say only that work is late. If the mark depends on
 * how late, it is then left for review. */
#pragma once

#include "grader/class/students/submission.h"
#include "grader/class/term/bank.h"

typedef struct {
    LatePolicy policy;
    GDateTime *due;       /* the class's deadline, or NULL */
    double flat_percent;  /* of --late-penalty, which takes the place of the rate; or 0 */
    const LateBank *bank; /* NULL unless the policy uses the bank */
} LateRules;

typedef struct {
    gboolean is_late;
    double days;        /* NaN if that is not known, as are the next two */
    double bank_before; /* the days that earlier assignments left */
    double bank_spent;
    double percent; /* of the mark that is lost */
    char *doubt;    /* why that cannot be worked out, or NULL */
} Lateness;

Lateness lateness_of(const LateRules *rules, const Submission *submission);
void lateness_clear(Lateness *lateness);

/* What a student is told of it, in sentences; "" for work that is on time. The caller owns it. */
char *lateness_text(const Lateness *lateness);

/* Whether late work can lose points or days under these rules. */
gboolean late_rules_have_a_cost(const LateRules *rules);
