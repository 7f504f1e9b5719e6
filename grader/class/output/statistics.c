#include "grader/class/output/statistics.h"

#include "grader/class/output/results.h"

#include <string.h>

static void part_free(gpointer data)
{
    g_free(((PartTally *)data)->id);
    g_free(data);
}

static void group_free(gpointer data)
{
    Group *group = data;
    g_ptr_array_unref(group->records);
    g_free(group->where);
    g_free(group->what);
    g_free(group);
}

void statistics_free(Statistics *statistics)
{
    g_ptr_array_unref(statistics->hardest);
    g_ptr_array_unref(statistics->parts);
    g_ptr_array_unref(statistics->labs);
    g_ptr_array_unref(statistics->mistakes);
    g_ptr_array_unref(statistics->faults);
    g_ptr_array_unref(statistics->alike);
    g_free(statistics);
}

/* Gathers Groups, in the order in which they first appear. */
typedef struct {
    GPtrArray *groups;
    GHashTable *by_name;
} Grouping;

static Grouping grouping_new(void)
{
    return (Grouping){ g_ptr_array_new_with_free_func(group_free),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
}

static void grouping_add(Grouping *grouping, const char *where, const char *what, Record *record)
{
    g_autofree char *name = g_strconcat(where, " ", what, NULL);
    Group *group = g_hash_table_lookup(grouping->by_name, name);
    if (!group) {
        group = g_new(Group, 1);
        *group = (Group){ g_strdup(where), g_strdup(what), g_ptr_array_new() };
        g_ptr_array_add(grouping->groups, group);
        g_hash_table_insert(grouping->by_name, g_steal_pointer(&name), group);
    }
    g_ptr_array_add(group->records, record);
}

static int larger_first(gconstpointer a, gconstpointer b)
{
    return (int)(*(Group *const *)b)->records->len - (int)(*(Group *const *)a)->records->len;
}

/* The groups of at least `least` students. */
static GPtrArray *grouping_finish(Grouping *grouping, guint least)
{
    GPtrArray *groups = grouping->groups;
    g_hash_table_unref(grouping->by_name);
    g_ptr_array_sort(groups, larger_first);
    while (groups->len > 0 && ((Group *)groups->pdata[groups->len - 1])->records->len < least)
        g_ptr_array_remove_index(groups, groups->len - 1);
    return groups;
}

static void list_columns(Statistics *statistics, const Results *results)
{
    const cJSON *item = NULL, *part = NULL;
    cJSON_ArrayForEach (item, json_member(results->run, "items")) {
        cJSON_ArrayForEach (part, json_member(item, "parts")) {
            PartTally *tally = g_new0(PartTally, 1);
            tally->id = g_strconcat(json_string(item, "id"), ".", part->valuestring, NULL);
            g_ptr_array_add(statistics->parts, tally);
        }
        LabTally *lab = g_new0(LabTally, 1);
        lab->id = json_string(item, "id");
        g_ptr_array_add(statistics->labs, lab);
    }
}

static void count_parts(Statistics *statistics, const char *outcomes)
{
    for (guint i = 0; outcomes[i] && i < statistics->parts->len; i++) {
        PartTally *part = statistics->parts->pdata[i];
        part->right += outcomes[i] == OUTCOME_RIGHT;
        part->partly += outcomes[i] == OUTCOME_PARTLY;
        part->wrong += outcomes[i] == OUTCOME_WRONG;
        part->blank += outcomes[i] == OUTCOME_BLANK;
    }
}

/* Counts the verdict, and says whether it is a fault of the student's. */
static gboolean count_kernel(Statistics *statistics, const char *id, const char *verdict)
{
    const gboolean passed = g_str_equal(verdict, "pass"),
                   missed = g_str_equal(verdict, "goal_missed");
    const gboolean unchanged = g_str_equal(verdict, "unchanged");
    const gboolean faulty =
        !passed && !missed && !unchanged && !g_str_equal(verdict, "unsupported");
    for (guint i = 0; i < statistics->labs->len; i++) {
        LabTally *lab = statistics->labs->pdata[i];
        if (g_strcmp0(lab->id, id) != 0)
            continue;
        lab->handed_in++;
        lab->passed += (guint)passed;
        lab->missed += (guint)missed;
        lab->unchanged += (guint)unchanged;
        lab->faulty += (guint)faulty;
    }
    return faulty || missed;
}

static void group_records(Statistics *statistics, const Results *results)
{
    Grouping mistakes = grouping_new(), faults = grouping_new(), alike = grouping_new();
    for (guint i = 0; i < results->records->len; i++) {
        Record *record = results->records->pdata[i];
        for (guint n = 0; n < record->mistakes->len && *record->outcomes; n++) {
            g_auto(GStrv) words = g_strsplit(record->mistakes->pdata[n], " ", 2);
            if (g_strv_length(words) == 2)
                grouping_add(&mistakes, words[0], words[1], record);
        }
        for (guint n = 0; n < record->kernels->len; n++) {
            g_auto(GStrv) words = g_strsplit(record->kernels->pdata[n], " ", 3);
            if (g_strv_length(words) < 3)
                continue;
            if (count_kernel(statistics, words[0], words[1]))
                grouping_add(&faults, words[0], words[1], record);
            if (!g_str_equal(words[2], "0"))
                grouping_add(&alike, words[0], words[2], record);
        }
    }
    statistics->mistakes = grouping_finish(&mistakes, 1);
    statistics->faults = grouping_finish(&faults, 1);
    statistics->alike = grouping_finish(&alike, 2);
}

/* The share who got it wrong, drawn towards 0 when few answered. */
static double difficulty(const PartTally *part)
{
    return (part->wrong + part->partly / 2.0) / (part->right + part->partly + part->wrong + 2);
}

static int harder_first(gconstpointer first, gconstpointer second)
{
    const double a = difficulty(*(PartTally *const *)first),
                 b = difficulty(*(PartTally *const *)second);
    return (a < b) - (a > b);
}

Statistics *statistics_new(const Results *results)
{
    Statistics *statistics = g_new0(Statistics, 1);
    statistics->parts = g_ptr_array_new_with_free_func(part_free);
    statistics->labs = g_ptr_array_new_with_free_func(g_free);
    list_columns(statistics, results);
    const double maximum = json_number(results->run, "max", 0);
    for (guint i = 0; i < results->records->len; i++) {
        const Record *record = results->records->pdata[i];
        count_parts(statistics, record->outcomes);
        const double band = points_round(record->total / maximum * 100) * N_BANDS / 100;
        if (band >= 0)
            statistics->bands[(guint)MIN(band, N_BANDS - 1)]++;
    }
    group_records(statistics, results);
    for (guint i = statistics->labs->len; i-- > 0;)
        if (((LabTally *)statistics->labs->pdata[i])->handed_in == 0)
            g_ptr_array_remove_index(statistics->labs, i);
    statistics->hardest = g_ptr_array_new();
    g_ptr_array_extend(statistics->hardest, statistics->parts, NULL, NULL);
    g_ptr_array_sort(statistics->hardest, harder_first);
    return statistics;
}
