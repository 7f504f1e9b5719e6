#include "course/exercise.h"

#include "answers/device.h"
#include "base/error.h"
#include "base/files.h"
#include "base/list.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

enum { MAX_UNITS = 64, MAX_ITEMS = 1000, MAX_ASSIGNMENTS = 100, MAX_LESSON_BYTES = 256 << 10 };
enum { MAX_DEPTH = 8, MAX_FILES = 10000 };

struct CourseFiles {
    JsonReader reader;
    ItemSettings *settings; /* by item */
    Exercise **exercises;   /* by item; NULL until asked for */
    Assignment whole;
    GHashTable *skill_titles;
};

guint course_item_index(const Course *course, const char *id)
{
    guint index = 0;
    while (index < course->n_items && strcmp(course->item_ids[index], id) != 0)
        index++;
    return index;
}

/* ---- Reading course.json ---- */

static void add_items(Course *course, const Field *list, const CourseUnit *unit, const char **ids)
{
    FIELD_EACH (entry, list) {
        const char *id = unit->item_ids[entry.index];
        if (course_has_item(course, id))
            field_fail(&entry, "\"%s\" is already in another unit", id);
        if (course->n_items == MAX_ITEMS)
            field_fail(&entry, "a course may have at most %d items", MAX_ITEMS);
        if (field_failed(list))
            return;
        course->files->settings[course->n_items] = (ItemSettings){ id, unit, .points = NAN };
        ids[course->n_items++] = id;
    }
}

static void read_units(Course *course, const Field *root)
{
    const Field list = field_member(root, "units");
    CourseUnit *units = FIELD_NEW(root, CourseUnit, field_array(&list, 1, MAX_UNITS));
    guint listed = 0;
    FIELD_EACH (entry, &list)
        listed += cJSON_GetArraySize(field_member(&entry, "items").json);
    const char **ids = FIELD_NEW(root, const char *, listed + 1);
    course->files->settings = FIELD_NEW(root, ItemSettings, listed);
    course->files->exercises = FIELD_NEW(root, Exercise *, listed);
    course->units = units;
    course->item_ids = ids;

    FIELD_EACH (entry, &list) {
        field_object(&entry, "id title summary items");
        const Field items = field_member(&entry, "items");
        CourseUnit *unit = &units[entry.index];
        unit->id = member_id(&entry, "id");
        if (course_unit(course, unit->id))
            field_fail(&entry, "another unit has this id");
        unit->title = member_text(&entry, "title", NULL);
        unit->summary = member_text(&entry, "summary", "");
        unit->item_ids = field_as_ids(&items, 1, MAX_ITEMS, &unit->n_items);
        add_items(course, &items, unit, ids);
        course->n_units++;
    }
}

void course_refuse_name(const Course *course, const Field *field, const char *id)
{
    const char *nearest = nearest_word(id, course->item_ids);
    field_fail(field, "\"%.70s\" is not in \"units\"%s%s%s", id, nearest ? "; did you mean \"" : "",
               nearest ? nearest : "", nearest ? "\"?" : "");
}

/* The items that a list of unit and item ids names, in course order. */
static const char **select_items(const Course *course, const char *const *named, guint *count)
{
    const char **ids = ARENA_NEW(&course->files->reader.memory, const char *, course->n_items + 1);
    *count = 0;
    for (guint i = 0; i < course->n_items; i++) {
        const ItemSettings *item = &course->files->settings[i];
        if (g_strv_contains(named, item->id) || g_strv_contains(named, item->unit->id))
            ids[(*count)++] = item->id;
    }
    return ids;
}

static const char **read_selection(const Course *course, const Field *list, guint least,
                                   guint *count)
{
    const char **named = field_as_ids(list, least, MAX_ITEMS, NULL);
    FIELD_EACH (entry, list) {
        const char *id = named[entry.index];
        const CourseUnit *unit = course_unit(course, id);
        if (!unit && !course_has_item(course, id))
            course_refuse_name(course, &entry, id);
        else if (unit && course_has_item(course, id))
            field_fail(&entry, "\"%s\" is both a unit and an item; rename the unit", id);
    }
    return select_items(course, named, count);
}

static const char *read_due(const Field *assignment)
{
    const Field field = field_member(assignment, "due");
    if (!field.json)
        return NULL;
    const char *due = field_as_text(&field);
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(due, NULL);
    if (!time)
        field_fail(&field, "must be a time with its zone, such as 2027-03-05T23:59:00+01:00");
    return due;
}

static const Assignment *named_assignment(const Course *course, const char *id)
{
    for (guint i = 0; i < course->n_assignments; i++)
        if (g_str_equal(course->assignments[i].id, id))
            return &course->assignments[i];
    return g_str_equal(id, course->files->whole.id) ? &course->files->whole : NULL;
}

/* Only an assignment that course.json names has a place in the term, which the bank needs. */
static LatePolicy late_outside_term(const Course *course)
{
    LatePolicy policy = course->term.late;
    policy.uses_bank = FALSE;
    return policy;
}

static void read_assignments(Course *course, const Field *root)
{
    const Field list = field_member(root, "assignments");
    Assignment *assignments = FIELD_NEW(root, Assignment, field_array(&list, 0, MAX_ASSIGNMENTS));
    course->assignments = assignments;
    course->files->whole = (Assignment){ "all", course->title, course->item_ids, course->n_items,
                                         .late = late_outside_term(course) };
    FIELD_EACH (entry, &list) {
        field_object(&entry, "id title items points due late");
        const Field items = field_member(&entry, "items");
        Assignment *assignment = &assignments[entry.index];
        assignment->id = member_id(&entry, "id");
        if (named_assignment(course, assignment->id))
            field_fail(&entry, "this id is taken (\"all\" is the whole course)");
        assignment->title = member_text(&entry, "title", assignment->id);
        assignment->item_ids = read_selection(course, &items, 1, &assignment->n_items);
        assignment->points = member_number(&entry, "points", 0, 1e-3, 1e6);
        assignment->due = read_due(&entry);
        assignment->late = term_read_late(&course->term, &entry);
        course->n_assignments++;
    }
}

static const char *const *read_devices(const Field *root)
{
    static const char *const usual[] = { "t4",   "v100", "a100", "rtx3090", "rtx4090", "l4",
                                         "h100", "h200", "b200", "rtx5090", NULL };
    const Field list = field_member(root, "devices");
    if (!list.json)
        return usual;
    const char **ids = field_as_ids(&list, 1, MAX_UNITS, NULL);
    FIELD_EACH (entry, &list) {
        g_autoptr(GError) error = NULL;
        if (!device_find(ids[entry.index], &error))
            field_fail(&entry, "%s", error->message);
    }
    return ids;
}

/* "points" and "tolerances" map item ids to numbers. */
static void read_item_numbers(Course *course, const Field *root, const char *key, double most,
                              gsize offset)
{
    const Field map = field_member(root, key);
    field_map(&map, MAX_ITEMS);
    FIELD_EACH (entry, &map) {
        const guint index = course_item_index(course, entry.key);
        if (index == course->n_items)
            course_refuse_name(course, &entry, entry.key);
        else
            G_STRUCT_MEMBER(double, &course->files->settings[index], offset) =
                field_as_number(&entry, 0, most);
    }
}

typedef void (*SettingReader)(const Course *course, const Field *entry, ItemSettings *item);

/* Reads a map whose keys are ids of assignments, units or items. Where several keys cover one item,
 * the one that covers the fewest holds. */
static void read_per_item(const Course *course, const Field *root, const char *key,
                          SettingReader read)
{
    const Field map = field_member(root, key);
    field_map(&map, MAX_ITEMS);
    g_autofree guint *covered = g_new0(guint, course->n_items);
    FIELD_EACH (entry, &map) {
        const Assignment *named = course_assignment(course, entry.key, NULL);
        if (!named)
            course_refuse_name(course, &entry, entry.key);
        for (guint i = 0; named && i < named->n_items; i++) {
            const guint index = course_item_index(course, named->item_ids[i]);
            const guint breadth = named->n_items + !course_has_item(course, entry.key);
            if (covered[index] && covered[index] < breadth)
                continue;
            covered[index] = breadth;
            read(course, &entry, &course->files->settings[index]);
        }
    }
}

static void read_credit(G_GNUC_UNUSED const Course *course, const Field *entry, ItemSettings *item)
{
    field_map(entry, G_MAXUINT);
    item->credit = entry->json;
    item->must_be_lab = g_str_equal(entry->key, item->id);
}

static void read_by_hand(G_GNUC_UNUSED const Course *course, const Field *entry, ItemSettings *item)
{
    if (!g_str_equal(entry->key, item->id))
        field_fail(entry, "must be one exercise or lab, to which these parts are added");
    field_array(entry, 1, MAX_PARTS);
    FIELD_EACH (part, entry)
        field_object(&part, WRITTEN_PART_KEYS);
    item->by_hand = entry->json;
}

static void read_release(const Course *course, const Field *entry, ItemSettings *item)
{
    item->release = term_read_release(&course->term, entry);
}

static void read_settings(Course *course, const Field *root)
{
    const Field assessed = field_member(root, "assessed");
    guint count = 0;
    const char **assessed_ids = read_selection(course, &assessed, 0, &count);
    const Field timed = field_member(root, "speed_tables");
    const char **timed_ids = read_selection(course, &timed, 0, &count);
    const double tolerance = member_number(root, "tolerance", 0.01, 0, 0.5);
    const char *const *devices = read_devices(root);
    for (guint i = 0; i < course->n_items; i++) {
        ItemSettings *item = &course->files->settings[i];
        item->assessed = g_strv_contains(assessed_ids, item->id);
        item->has_speed_table = g_strv_contains(timed_ids, item->id);
        item->tolerance = tolerance;
        item->devices = devices;
    }
    read_item_numbers(course, root, "points", 1e6, offsetof(ItemSettings, points));
    read_item_numbers(course, root, "tolerances", 0.5, offsetof(ItemSettings, tolerance));
}

static void read_course(Course *course, const Field *root)
{
    field_object(root, "format id title units tolerance tolerances points assessed devices skills "
                       "assignments students_copy credit by_hand speed_tables late start release "
                       "gradebook earlier_terms after teaches");
    course->students_copy = member_flag(root, "students_copy", FALSE);
    course->id = member_id(root, "id");
    course->title = member_text(root, "title", NULL);
    read_units(course, root);
    course->map = map_read(course, root);
    read_settings(course, root);
    term_read_calendar(&course->term, root);
    read_assignments(course, root);
    read_per_item(course, root, "credit", read_credit);
    read_per_item(course, root, "by_hand", read_by_hand);
    read_per_item(course, root, "release", read_release);
    term_read_records(&course->term, course, root);
    const Field skills = field_member(root, "skills");
    field_map(&skills, MAX_ITEMS);
    FIELD_EACH (skill, &skills)
        g_hash_table_insert(course->files->skill_titles, (char *)skill.key,
                            (char *)field_as_text(&skill));
}

Course *course_load(const char *dir, GError **error)
{
    g_autofree char *folder = dir ? g_canonicalize_filename(dir, NULL) : program_data_dir(error);
    if (!folder)
        return NULL;
    g_autofree char *path = g_build_filename(folder, "course.json", NULL);
    Course *course = g_new0(Course, 1);
    course->files = g_new0(CourseFiles, 1);
    course->files->skill_titles = g_hash_table_new(g_str_hash, g_str_equal);
    JsonReader *reader = &course->files->reader;
    const Field root = course_file_open(reader, path);
    course->dir = arena_text(&reader->memory, folder);
    read_course(course, &root);
    if (json_reader_ok(reader, error))
        return course;
    course_free(course);
    return NULL;
}

void course_free(Course *course)
{
    if (!course)
        return;
    for (guint i = 0; i < course->n_items; i++)
        exercise_free(course->files->exercises[i]);
    g_hash_table_unref(course->files->skill_titles);
    json_reader_clear(&course->files->reader);
    g_free(course->files);
    g_free(course);
}

/* ---- Looking things up ---- */

gboolean course_has_item(const Course *course, const char *id)
{
    return course_item_index(course, id) < course->n_items;
}

gboolean course_has_file(const Course *course, const char *id)
{
    g_autofree char *path = g_strconcat(course->dir, "/exercises/", id, ".json", NULL);
    return text_is_id(id) && g_file_test(path, G_FILE_TEST_EXISTS);
}

static void refuse_item(const Course *course, const char *id, GError **error)
{
    const char *nearest = nearest_word(id, course->item_ids);
    if (course_has_file(course, id))
        input_error(error, "%s: units: add \"%s\" to a unit's items", course->files->reader.file,
                    id);
    else if (nearest)
        input_error(error, "there is no exercise '%.70s'; did you mean '%s'?", id, nearest);
    else
        input_error(error,
                    "there is no exercise '%.70s' in the course %s; `warptutor list` names them",
                    id, course->id);
}

const Item *course_item(Course *course, const char *id, GError **error)
{
    const guint index = course_item_index(course, id);
    if (index == course->n_items) {
        refuse_item(course, id, error);
        return NULL;
    }
    Exercise **exercise = &course->files->exercises[index];
    if (!*exercise)
        *exercise = exercise_load(course, &course->files->settings[index], error);
    return *exercise ? &(*exercise)->item : NULL;
}

const CourseUnit *course_unit(const Course *course, const char *id)
{
    for (guint i = 0; i < course->n_units; i++)
        if (g_str_equal(course->units[i].id, id))
            return &course->units[i];
    return NULL;
}

static const Assignment *listed_assignment(const Course *course, const char *list)
{
    g_auto(GStrv) named = g_strsplit(list, ",", -1);
    for (char **id = named; *id; id++)
        if (!course_unit(course, g_strstrip(*id)) && !course_has_item(course, *id))
            return NULL;
    Arena *memory = &course->files->reader.memory;
    Assignment *assignment = ARENA_NEW(memory, Assignment, 1);
    const CourseUnit *unit = course_unit(course, list);
    assignment->id = arena_text(memory, list);
    assignment->late = late_outside_term(course);
    assignment->title = unit ? unit->title : assignment->id;
    assignment->item_ids = select_items(course, (const char *const *)named, &assignment->n_items);
    return assignment->n_items ? assignment : NULL;
}

const Assignment *course_assignment(const Course *course, const char *id, GError **error)
{
    if (!id)
        return &course->files->whole;
    const Assignment *assignment = named_assignment(course, id);
    assignment = assignment ? assignment : listed_assignment(course, id);
    if (assignment)
        return assignment;
    if (course_has_file(course, id)) {
        refuse_item(course, id, error);
        return NULL;
    }
    g_autoptr(GString) known = g_string_new(course->files->whole.id);
    for (guint i = 0; i < course->n_assignments; i++)
        g_string_append_printf(known, ", %s", course->assignments[i].id);
    for (guint i = 0; i < course->n_units; i++)
        g_string_append_printf(known, ", %s", course->units[i].id);
    input_error(error,
                "there is no assignment, unit or exercise '%.70s'; name an exercise, or one of: %s",
                id, known->str);
    return NULL;
}

const char *course_skill_title(const Course *course, const char *id)
{
    const char *title = g_hash_table_lookup(course->files->skill_titles, id);
    return title ? title : id;
}

gboolean item_is_puzzle(const Item *item)
{
    return cJSON_IsTrue(json_member(item->lab, "puzzle"));
}

const char *item_kind(const Item *item)
{
    return item_is_puzzle(item) ? "puzzle" : item->lab ? "lab" : "exercise";
}

static char *read_markdown(const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return g_strdup("");
    g_autofree char *text = file_read_text(path, MAX_LESSON_BYTES, error);
    return text ? text_printable(text) : NULL;
}

char *item_lesson(const Item *item, GError **error)
{
    return read_markdown(item->lesson_path, error);
}

static gboolean is_glossary(const Course *course, const char *path)
{
    return g_str_equal(path, GLOSSARY_PATH) && !course_has_item(course, "glossary");
}

char *course_glossary(const Course *course, GError **error)
{
    g_autofree char *path = g_build_filename(course->dir, GLOSSARY_PATH, NULL);
    return is_glossary(course, GLOSSARY_PATH) ? read_markdown(path, error) : g_strdup("");
}

/* ---- Students' variants ---- */

/* Spaces, and the invisible marks that come along when an id is pasted. */
static gboolean is_padding(const char *at)
{
    const gunichar c = g_utf8_get_char(at);
    return g_unichar_isspace(c) || g_unichar_type(c) == G_UNICODE_FORMAT;
}

char *course_student_key(const char *student)
{
    g_autofree char *valid = g_utf8_make_valid(student, -1);
    const char *start = valid, *end = valid + strlen(valid);
    while (start < end && is_padding(start))
        start = g_utf8_next_char(start);
    while (start < end && is_padding(g_utf8_prev_char(end)))
        end = g_utf8_prev_char(end);
    g_autofree char *folded = g_utf8_casefold(start, end - start);
    return g_utf8_normalize(folded, -1, G_NORMALIZE_NFC);
}

Variant course_variant(const Course *course, const char *student)
{
    g_autofree char *key = course_student_key(student ? student : "");
    if (!*key)
        return 0;
    return 1 + seed_below(seed_mix(seed_of_text(course->id), seed_of_text(key)), G_MAXINT32);
}

/* ---- The course's files ---- */

static gboolean add_folder(const Course *course, const char *folder, guint depth, GPtrArray *paths,
                           GError **error)
{
    g_autofree char *full = g_build_filename(course->dir, folder, NULL);
    if (depth > MAX_DEPTH || paths->len > MAX_FILES)
        return input_error(error, "%s: a course may have %d files, %d folders deep", full,
                           MAX_FILES, MAX_DEPTH);
    g_autoptr(GDir) dir = g_dir_open(full, 0, error);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (name[0] == '.' || name[0] == '#' || g_str_has_suffix(name, "~"))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *entry = g_build_filename(full, name, NULL);
        if (!g_file_test(entry, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
        else if (!add_folder(course, path, depth + 1, paths, error))
            return FALSE;
    }
    return dir != NULL;
}

GPtrArray *course_contents(const Course *course, GError **error)
{
    static const char *const folders[] = { "exercises", "kernels" };
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(paths, g_strdup("course.json"));
    for (gsize i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *full = g_build_filename(course->dir, folders[i], NULL);
        if (g_file_test(full, G_FILE_TEST_IS_DIR) &&
            !add_folder(course, folders[i], 1, paths, error))
            return NULL;
    }
    list_sort(paths);
    return g_steal_pointer(&paths);
}

FileSet *course_read_files(const Course *course, GError **error)
{
    g_autoptr(GPtrArray) paths = course_contents(course, error);
    return paths ? file_set_read(course->dir, paths, MAX_COURSE_FILE_BYTES, error) : NULL;
}

char *course_digest(const Course *course, GError **error)
{
    g_autoptr(GPtrArray) paths = course_contents(course, error);
    if (!paths)
        return NULL;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (g_str_has_suffix(path, ".md"))
            continue;
        g_autofree char *full = g_build_filename(course->dir, path, NULL);
        gsize length = 0;
        g_autofree char *data = file_read(full, MAX_COURSE_FILE_BYTES, &length, error);
        if (!data)
            return NULL;
        g_autofree char *header = g_strdup_printf("%zu %s\n", length, path);
        g_checksum_update(checksum, (const guchar *)header, -1);
        g_checksum_update(checksum, (const guchar *)data, length);
    }
    return g_strdup(g_checksum_get_string(checksum));
}

char *course_file_id(const Course *course, const char *path)
{
    if (!g_str_has_prefix(path, "exercises/") || is_glossary(course, path) ||
        !(g_str_has_suffix(path, ".json") || g_str_has_suffix(path, ".md")))
        return NULL;
    const char *name = path + strlen("exercises/");
    return g_strndup(name, strrchr(name, '.') - name);
}
