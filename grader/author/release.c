#include "grader/author/release.h"

typedef struct {
    Course *course;
    GHashTable *out;
} Release;

/* Whether any item of the assignment, unit or item with this id is out. */
static gboolean is_out(const Release *release, const char *id)
{
    const Assignment *named = course_assignment(release->course, id, NULL);
    for (guint i = 0; named && i < named->n_items; i++)
        if (g_hash_table_contains(release->out, named->item_ids[i]))
            return TRUE;
    return FALSE;
}

static gboolean is_item_out(const Release *release, const char *id)
{
    return g_hash_table_contains(release->out, id);
}

/* In a list, an id is a unit's or an item's, even where an assignment has the same. */
static gboolean is_listed_out(const Release *release, const char *id)
{
    const CourseUnit *unit = course_unit(release->course, id);
    for (guint i = 0; unit && i < unit->n_items; i++)
        if (is_item_out(release, unit->item_ids[i]))
            return TRUE;
    return is_item_out(release, id);
}

static gboolean is_skill_out(const Release *release, const char *skill)
{
    for (const char *const *id = release->course->item_ids; *id; id++) {
        const Item *item =
            is_item_out(release, *id) ? course_item(release->course, *id, NULL) : NULL;
        if (item && g_strv_contains(item->skills, skill))
            return TRUE;
    }
    return FALSE;
}

typedef gboolean (*OutTest)(const Release *release, const char *id);

/* Keeps those of a list's ids, or of a map's keys, that pass the test. */
static void prune(const Release *release, cJSON *json, OutTest test)
{
    for (cJSON *child = json ? json->child : NULL, *next = NULL; child; child = next) {
        next = child->next;
        if (!test(release, cJSON_IsArray(json) ? child->valuestring : child->string))
            cJSON_Delete(cJSON_DetachItemViaPointer(json, child));
    }
}

/* For the units or the assignments. */
static void prune_groups(const Release *release, cJSON *list, OutTest test)
{
    for (cJSON *group = list ? list->child : NULL, *next = NULL; group; group = next) {
        next = group->next;
        prune(release, json_member(group, "items"), test);
        if (cJSON_GetArraySize(json_member(group, "items")) == 0)
            cJSON_Delete(cJSON_DetachItemViaPointer(list, group));
    }
}

static cJSON *group_names(FigureGroups groups)
{
    cJSON *names = cJSON_CreateArray();
    for (FigureGroup group = 0; group < FIGURE_GROUP_COUNT; group++)
        if (figures_include(groups, group))
            cJSON_AddItemToArray(names, cJSON_CreateString(figure_group_names[group]));
    return names;
}

/* Keeps the map as it is for the items that are out. One that "after" places now follows the last
 * that is out before it, and what a missing item teaches passes to the next that is out. */
static void close_gaps_in_map(const Release *release, cJSON *settings)
{
    const Course *course = release->course;
    cJSON *after = json_member(settings, "after"), *teaches = json_member(settings, "teaches");
    prune(release, after, is_item_out);
    prune(release, teaches, is_item_out);
    MapEntry previous = { .id = MAP_START, .untaught = ALL_FIGURES };
    for (const MapEntry *entry = course->map; entry < course->map + course->n_items; entry++) {
        if (!is_item_out(release, entry->id))
            continue;
        if (json_member(after, entry->id))
            json_put(after, entry->id, cJSON_CreateString(previous.id));
        const FigureGroups introduced = previous.untaught & ~entry->untaught;
        if (teaches && introduced)
            json_put(teaches, entry->id, group_names(introduced));
        previous = *entry;
    }
}

void release_prune_settings(Course *course, cJSON *settings, GHashTable *out)
{
    static const char *const private[] = { "release", "gradebook", "earlier_terms" };
    static const struct {
        const char *key;
        OutTest test;
    } selections[] = {
        { "assessed", is_listed_out }, { "speed_tables", is_listed_out }, { "points", is_item_out },
        { "tolerances", is_item_out }, { "by_hand", is_item_out },        { "credit", is_out },
        { "skills", is_skill_out },
    };
    const Release release = { course, out };
    for (gsize i = 0; i < G_N_ELEMENTS(private); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(settings, private[i]);
    if (g_hash_table_size(out) == course->n_items)
        return;
    for (gsize i = 0; i < G_N_ELEMENTS(selections); i++)
        prune(&release, json_member(settings, selections[i].key), selections[i].test);
    close_gaps_in_map(&release, settings);
    prune_groups(&release, json_member(settings, "units"), is_item_out);
    prune_groups(&release, json_member(settings, "assignments"), is_listed_out);
}
