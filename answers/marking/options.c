#include "answers/marking/options.h"

static gboolean is_picked(const Picks *picks, guint option)
{
    for (guint i = 0; i < picks->count; i++)
        if (picks->options[i] == option)
            return TRUE;
    return FALSE;
}

/* The share of right options picked less that of wrong ones, so that picking all earns nothing. */
static double several_credit(const Part *part, const Picks *picks)
{
    double offered[2] = { 0 }, picked[2] = { 0 };
    for (guint i = 0; i < part->n_options; i++) {
        offered[!!part->options[i].correct]++;
        picked[!!part->options[i].correct] += is_picked(picks, i);
    }
    return picked[1] / MAX(offered[1], 1) - picked[0] / MAX(offered[0], 1);
}

/* The share of pairs in the right order less that of pairs in the wrong one. */
static double order_credit(const Part *part, const Picks *picks)
{
    guint rank[MAX_OPTIONS] = { 0 };
    for (guint i = 0; i < part->n_sequence; i++)
        rank[part->sequence[i]] = i;
    double pairs = 0, swapped = 0;
    for (guint i = 0; i < picks->count; i++)
        for (guint j = i + 1; j < picks->count; j++) {
            pairs++;
            swapped += rank[picks->options[i]] > rank[picks->options[j]];
        }
    return 1 - 2 * swapped / MAX(pairs, 1);
}

static guint count_in_place(const Part *part, const Picks *picks)
{
    guint count = 0;
    for (guint i = 0; i < picks->count; i++)
        count += picks->options[i] == part->sequence[i];
    return count;
}

double options_credit(const Part *part, const Picks *picks)
{
    if (part->kind == PART_CHOICE)
        return part->options[picks->options[0]].correct ? 1 : 0;
    if (part->kind == PART_MATCH)
        return (double)count_in_place(part, picks) / picks->count;
    const double credit = (part->kind == PART_ORDER ? order_credit : several_credit)(part, picks);
    return MAX(credit, 0);
}

/* The first pick that should not be where it is, or -1. */
static int first_wrong(const Part *part, const Picks *picks)
{
    const gboolean placed = part->kind == PART_ORDER || part->kind == PART_MATCH;
    for (guint i = 0; i < picks->count; i++)
        if (placed ? picks->options[i] != part->sequence[i]
                   : !part->options[picks->options[i]].correct)
            return (int)i;
    return -1;
}

char *options_feedback(const Part *part, const Picks *picks, const char **mistake)
{
    const int wrong = first_wrong(part, picks);
    const guint option = picks->options[MAX(wrong, 0)];
    const char *why = part_option_why(part, option);
    const char letter = (char)('a' + option);
    *mistake = wrong < 0 ? NULL : part->options[option].key;
    if (part->kind == PART_CHOICE)
        return g_strdup(*why || wrong < 0 ? why : "That is not the one.");
    if (wrong < 0)
        return g_strdup(options_credit(part, picks) < 1 ? "Those apply, but they are not all."
                                                        : "");
    if (part->kind == PART_SEVERAL)
        return g_strchomp(g_strdup_printf("Option %c does not apply. %s", letter, why));
    return g_strchomp(
        g_strdup_printf("%u of %u are in the right place, but not %c as number %d. %s",
                        count_in_place(part, picks), picks->count, letter, wrong + 1, why));
}
