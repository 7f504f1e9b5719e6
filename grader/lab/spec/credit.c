#include "grader/lab/spec/credit.h"

#include "base/error.h"
#include "grader/lab/spec/lab.h"

#include <math.h>

enum { MAX_TIERS = 16 };

/* One number stands for every goal. */
static const double *read_goal_points(const Lab *lab, const Field *list)
{
    double *points = FIELD_NEW(list, double, lab->n_goals + 1);
    if (!cJSON_IsArray(list->json)) {
        for (uint32_t i = 0; i < lab->n_goals; i++)
            points[i] = field_as_number(list, 0, 1e6);
        return points;
    }
    if (field_array(list, 0, G_MAXUINT) != lab->n_goals)
        field_fail(list, "needs one number of points for each of the lab's %u goals", lab->n_goals);
    FIELD_EACH (entry, list)
        points[entry.index] = field_as_number(&entry, 0, 1e6);
    return points;
}

static int faster_first(const void *first, const void *second)
{
    const SpeedTier *a = first, *b = second;
    return (a->seconds > b->seconds) - (a->seconds < b->seconds);
}

static void read_tiers(Credit *credit, const Field *list)
{
    SpeedTier *tiers = FIELD_NEW(list, SpeedTier, field_array(list, 0, MAX_TIERS) + 1);
    FIELD_EACH (entry, list) {
        field_object(&entry, "ms points");
        tiers[credit->n_tiers].seconds = member_number(&entry, "ms", NAN, 1e-6, 1e9) / 1000;
        tiers[credit->n_tiers++].points = member_number(&entry, "points", NAN, 1e-3, 1e6);
    }
    qsort(tiers, credit->n_tiers, sizeof *tiers, faster_first);
    for (uint32_t i = 1; i < credit->n_tiers; i++)
        if (tiers[i].seconds == tiers[i - 1].seconds || tiers[i].points >= tiers[i - 1].points)
            field_fail(list, "a faster tier must give more points, since tiers do not add up");
    credit->tiers = tiers;
}

static void read_fault_shares(Credit *credit, const Field *map)
{
    field_object(map, "race out_of_bounds misaligned uninitialised_read input_modified "
                      "barrier_divergence");
    for (Verdict kind = VERDICT_PASS; kind < VERDICT_COUNT; kind++)
        credit->fault_shares[kind] = member_number(map, verdict_name(kind), 0, 0, 1);
}

static double all_goal_points(const Lab *lab, const Credit *credit)
{
    double sum = 0;
    for (uint32_t i = 0; credit->goal_points && i < lab->n_goals; i++)
        sum += credit->goal_points[i];
    return sum;
}

Credit credit_read(const Lab *lab, const Field *root)
{
    const Field object = field_member(root, "credit");
    if (!field_object(&object, "goals speed speed_margin shapes_share fault_shares"))
        return (Credit){ 0 };
    const Field goals = field_member(&object, "goals"), speed = field_member(&object, "speed"),
                faults = field_member(&object, "fault_shares");
    Credit credit = { .is_given = true };
    credit.goal_points = goals.json ? read_goal_points(lab, &goals) : NULL;
    read_tiers(&credit, &speed);
    credit.margin = member_number(&object, "speed_margin", 0.1, 0, 0.5);
    credit.shapes_share = member_number(&object, "shapes_share", 0, 0, 1);
    read_fault_shares(&credit, &faults);
    return credit;
}

gboolean credit_check(const Lab *lab, GError **error)
{
    const double given = all_goal_points(lab, &lab->credit) + credit_speed_points(&lab->credit);
    return given <= lab->points + 1e-9 ||
           input_error(error,
                       "lab.credit: gives %g points for goals and speed, and the kernel is worth "
                       "only %g",
                       given, lab->points);
}

double credit_speed_points(const Credit *credit)
{
    return credit->n_tiers ? credit->tiers[0].points : 0;
}

double credit_right_points(const Lab *lab)
{
    const Credit *credit = &lab->credit;
    const double rest = lab->points - credit_speed_points(credit);
    if (credit->goal_points || lab->n_goals == 0)
        return MAX(rest - all_goal_points(lab, credit), 0);
    return rest * lab->right_share;
}

const SpeedTier *credit_tier(const Credit *credit, double seconds)
{
    for (uint32_t i = 0; i < credit->n_tiers; i++)
        if (seconds <= credit->tiers[i].seconds)
            return &credit->tiers[i];
    return NULL;
}

const SpeedTier *credit_near_tier(const Credit *credit, double seconds)
{
    for (uint32_t i = 0; i < credit->n_tiers; i++)
        if (fabs(seconds - credit->tiers[i].seconds) < credit->margin * credit->tiers[i].seconds)
            return &credit->tiers[i];
    return NULL;
}
