#include "course/map.h"

#include "course/exercise.h"

const char *const figure_group_names[FIGURE_GROUP_COUNT + 1] = {
    [FIGURES_INSTRUCTIONS] = "instructions", [FIGURES_LANES] = "lanes",
    [FIGURES_SECTORS] = "sectors",           [FIGURES_BANKS] = "banks",
    [FIGURES_OCCUPANCY] = "occupancy",       [FIGURES_INTENSITY] = "intensity",
    [FIGURES_LIMITER] = "limiter",
};

/* An item's anchor is the index of the item that it is shown after, or one of these. */
enum { IN_ITS_UNIT = -1, AT_THE_START = -2 };

typedef struct {
    const Course *course;
    int *anchors; /* by item, in the order of the units */
    MapEntry *entries;
    guint n_entries;
} MapBuilder;

/* An exercise whose file is there, and that no unit lists, was taken out on purpose. What the map
 * says of it is passed over. Any other unknown id is a mistake. */
static void refuse_unless_dropped(const Course *course, const Field *entry, const char *id)
{
    if (!course_has_file(course, id))
        course_refuse_name(course, entry, id);
}

static int read_anchor(const Course *course, const Field *entry)
{
    const char *id = field_as_id(entry);
    const guint index = course_item_index(course, id);
    if (g_str_equal(id, MAP_START)) {
        if (index < course->n_items)
            field_fail(entry, "\"%s\" means the start of the map here; rename that item", id);
        return AT_THE_START;
    }
    if (index < course->n_items)
        return (int)index;
    if (course_unit(course, id))
        field_fail(entry, "\"%s\" is a unit; name the item to follow, or \"%s\"", id, MAP_START);
    refuse_unless_dropped(course, entry, id);
    return IN_ITS_UNIT;
}

/* Each anchor is checked as it is added, so any cycle passes through the newest one. */
static void refuse_cycle(const MapBuilder *map, const Field *entry, int item)
{
    g_autoptr(GString) chain = g_string_new(entry->key);
    for (int at = map->anchors[item]; at >= 0; at = map->anchors[at]) {
        g_string_append_printf(chain, " after %s", map->course->item_ids[at]);
        if (at == item) {
            field_fail(entry, "this makes a cycle, so none of these can come first: %.300s",
                       chain->str);
            return;
        }
    }
}

static void read_anchors(MapBuilder *map, const Field *root)
{
    const Course *course = map->course;
    for (guint i = 0; i < course->n_items; i++)
        map->anchors[i] = IN_ITS_UNIT;
    const Field after = field_member(root, "after");
    field_map(&after, G_MAXUINT);
    FIELD_EACH (entry, &after) {
        const guint item = course_item_index(course, entry.key);
        if (item == course->n_items) {
            refuse_unless_dropped(course, &entry, entry.key);
            continue;
        }
        map->anchors[item] = read_anchor(course, &entry);
        refuse_cycle(map, &entry, (int)item);
    }
}

/* Adds the items that have this anchor, each followed by those that are anchored to it. */
static void add_followers(MapBuilder *map, int anchor, const CourseUnit *section)
{
    for (guint i = 0; i < map->course->n_items; i++) {
        if (map->anchors[i] != anchor)
            continue;
        map->entries[map->n_entries++] = (MapEntry){ map->course->item_ids[i], section, 0 };
        add_followers(map, (int)i, section);
    }
}

/* What comes at the start goes under the first heading. */
static void add_entries(MapBuilder *map)
{
    const Course *course = map->course;
    const CourseUnit *unit = course->units;
    for (guint i = 0, in_unit = 0; i < course->n_items; i++, in_unit++) {
        if (in_unit == unit->n_items) {
            unit++;
            in_unit = 0;
        }
        if (map->anchors[i] != IN_ITS_UNIT)
            continue;
        if (map->n_entries == 0)
            add_followers(map, AT_THE_START, unit);
        map->entries[map->n_entries++] = (MapEntry){ course->item_ids[i], unit, 0 };
        add_followers(map, (int)i, unit);
    }
    if (map->n_entries == 0)
        add_followers(map, AT_THE_START, course->units);
}

static FigureGroups read_groups(const Field *list)
{
    FigureGroups groups = 0;
    field_array(list, 1, FIGURE_GROUP_COUNT);
    FIELD_EACH (entry, list) {
        const char *name = field_as_text(&entry);
        guint group = 0;
        while (group < FIGURE_GROUP_COUNT && !g_str_equal(name, figure_group_names[group]))
            group++;
        g_autofree char *known = g_strjoinv(", ", (char **)figure_group_names);
        if (group == FIGURE_GROUP_COUNT)
            field_fail(&entry, "must be one of %s", known);
        groups |= 1U << group;
    }
    return groups;
}

static void read_teaching(const MapBuilder *map, const Field *root)
{
    const Field teaches = field_member(root, "teaches");
    field_map(&teaches, G_MAXUINT);
    FigureGroups untaught = teaches.json ? ALL_FIGURES : 0;
    FIELD_EACH (entry, &teaches) {
        if (course_has_item(map->course, entry.key))
            continue;
        refuse_unless_dropped(map->course, &entry, entry.key);
        untaught &= ~read_groups(&entry);
    }
    for (guint i = 0; i < map->n_entries; i++) {
        const Field list = field_member(&teaches, map->entries[i].id);
        if (list.json)
            untaught &= ~read_groups(&list);
        map->entries[i].untaught = untaught;
    }
}

const MapEntry *map_read(const Course *course, const Field *root)
{
    g_autofree int *anchors = g_new(int, course->n_items);
    MapBuilder map = { course, anchors, FIELD_NEW(root, MapEntry, course->n_items), 0 };
    read_anchors(&map, root);
    if (field_failed(root))
        return NULL;
    add_entries(&map);
    g_assert(map.n_entries == course->n_items);
    read_teaching(&map, root);
    return map.entries;
}

guint map_index(const Course *course, const char *id)
{
    guint index = 0;
    while (index < course->n_items && !g_str_equal(course->map[index].id, id))
        index++;
    return index;
}
