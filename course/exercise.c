#include "course/exercise.h"

#include "base/files.h"

#include <math.h>
#include <string.h>

enum { MAX_PARAMS = 48, MAX_LETS = 80, MAX_REQUIREMENTS = 32, MAX_SKILLS = 8 };
enum { MAX_JSON_FILE_BYTES = 256 << 10 };

Field course_file_open(JsonReader *reader, const char *path)
{
    reader->file = arena_text(&reader->memory, path);
    gsize length = 0;
    g_autofree char *text = file_read(path, MAX_JSON_FILE_BYTES, &length, &reader->error);
    cJSON *json = text ? json_parse(path, text, length, &reader->error) : NULL;
    const Field root = { reader,
                         .json = arena_own(&reader->memory, json, (GDestroyNotify)cJSON_Delete) };
    const Field format = field_member(&root, "format");
    if (field_as_number(&format, 1, G_MAXINT) > COURSE_FORMAT)
        field_fail(&format, "this release reads format %d; install a newer one", COURSE_FORMAT);
    return root;
}

const Template *member_template(const Field *object, const char *key, const SlotNames *scope,
                                TemplateStyle style, gboolean required)
{
    const Field field = field_member(object, key);
    if (required)
        field_required(&field);
    return template_read(&field, scope, style);
}

Hints hints_read(const Field *object, const SlotNames *scope)
{
    const Field list = field_member(object, "hints");
    const guint count = field_array(&list, 0, MAX_HINTS);
    const Template **texts = FIELD_NEW(object, const Template *, count);
    FIELD_EACH (hint, &list)
        texts[hint.index] = template_read(&hint, scope, TEMPLATE_PROSE);
    return (Hints){ texts, count };
}

static void read_params(Exercise *exercise, const Field *root, const char *const *devices)
{
    const Field map = field_member(root, "params");
    exercise->n_params = field_map(&map, MAX_PARAMS);
    Param *params = FIELD_NEW(root, Param, exercise->n_params);
    FIELD_EACH (param, &map) {
        params[param.index] = param_read(&param, devices);
        scope_declare(&exercise->scope, &param, param.key);
    }
    exercise->params = params;
}

static void read_lets(Exercise *exercise, const Field *root)
{
    const Field map = field_member(root, "let");
    exercise->n_lets = field_map(&map, MAX_LETS);
    const CourseExpr **lets = FIELD_NEW(root, const CourseExpr *, exercise->n_lets);
    FIELD_EACH (let, &map) {
        lets[let.index] = course_expr_read(&let, &exercise->scope);
        scope_declare(&exercise->scope, &let, let.key);
    }
    exercise->lets = lets;
}

static void read_requirements(Exercise *exercise, const Field *root)
{
    const Field list = field_member(root, "require");
    exercise->n_requirements = field_array(&list, 0, MAX_REQUIREMENTS);
    const CourseExpr **requirements = FIELD_NEW(root, const CourseExpr *, exercise->n_requirements);
    FIELD_EACH (requirement, &list)
        requirements[requirement.index] = course_expr_read(&requirement, &exercise->scope);
    exercise->requirements = requirements;
}

static Symbol read_symbol(const Field *field)
{
    field_object(field, "from to");
    const double low = member_number(field, "from", NAN, 1e-9, 1e15);
    return (Symbol){ field->key, low, member_number(field, "to", NAN, low * 2, 1e16) };
}

static void read_symbols(Exercise *exercise, const Field *root)
{
    const Field map = field_member(root, "symbols");
    exercise->n_symbols = field_map(&map, MAX_SYMBOLS);
    Symbol *symbols = FIELD_NEW(root, Symbol, exercise->n_symbols);
    FIELD_EACH (symbol, &map) {
        for (guint i = 0; i < symbol.index; i++)
            if (g_ascii_strcasecmp(symbols[i].name, symbol.key) == 0)
                field_fail(&symbol, "typed answers ignore case, so this is %s", symbols[i].name);
        symbols[symbol.index] = read_symbol(&symbol);
        scope_declare(&exercise->scope, &symbol, symbol.key);
    }
    exercise->symbols = symbols;
}

static void read_picture(Exercise *exercise, const Field *root, const SlotNames *scope)
{
    static const struct {
        const char *kind, *keys;
    } pictures[] = {
        { "roofline", "kind device peak_flops bandwidth tile bm bn bytes points" },
        { "occupancy", "kind device sm_threads sm_blocks sm_regs sm_smem threads regs smem model" },
        { "warps", "kind grid block cond size" },
        { "memory", "kind view index bytes" },
        { "barrier", "kind times" },
    };
    const Field picture = field_member(root, "picture");
    exercise->picture = json_template_read(&picture, scope);
    if (!picture.json)
        return;
    const Field kind = field_member(&picture, "kind");
    const char *name = field_as_text(&kind);
    for (gsize i = 0; i < G_N_ELEMENTS(pictures); i++)
        if (g_str_equal(name, pictures[i].kind) && field_object(&picture, pictures[i].keys))
            return;
    field_fail(&kind, "must be roofline, occupancy, warps, memory or barrier");
}

static void read_text(Exercise *exercise, const Field *root, const SlotNames *scope)
{
    exercise->prompt = member_template(root, "prompt", scope, TEMPLATE_PROSE, TRUE);
    exercise->code = member_template(root, "code", scope, TEMPLATE_CODE, FALSE);
    exercise->solution = member_template(root, "solution", scope, TEMPLATE_PROSE, FALSE);
    exercise->hints = hints_read(root, scope);
    read_picture(exercise, root, scope);
}

static void read_lab(Item *item, const Field *root)
{
    const Field lab = field_member(root, "lab");
    const Field points = field_member(root, "points");
    field_map(&lab, G_MAXUINT);
    item->lab = lab.json;
    if (lab.json)
        item->lab_points = field_as_number(&points, 0, 1e6);
    else if (points.json)
        field_fail(&points, "is for a lab's kernel; give points to the parts, or in course.json");
}

/* Shares out the points that course.json gives the item, in the proportions of its own file. */
static void weigh(Exercise *exercise, const Field *root, double points)
{
    Item *item = &exercise->item;
    item->points = item->lab_points;
    for (guint i = 0; i < item->n_parts; i++)
        item->points += exercise->parts[i].blank.points;
    if (isnan(points) || points == item->points)
        return;
    if (item->points == 0) {
        const Field parts = field_member(root, "parts");
        field_fail(&parts, "course.json gives this item points, but all of its parts have none");
        return;
    }
    for (guint i = 0; i < item->n_parts; i++)
        exercise->parts[i].blank.points *= points / item->points;
    item->lab_points *= points / item->points;
    item->points = points;
}

static void read_exercise(Exercise *exercise, const Field *root, const ItemSettings *settings)
{
    Item *item = &exercise->item;
    field_object(root, "format title skills params let require symbols prompt code hints solution "
                       "picture parts points lab");
    const Field skills = field_member(root, "skills");
    const Field parts = field_member(root, "parts");
    item->title = member_text(root, "title", NULL);
    item->skills = field_as_ids(&skills, 0, MAX_SKILLS, NULL);
    if (!item->skills[0])
        item->skills = memcpy(FIELD_NEW(root, const char *, 2), &item->id, sizeof item->id);
    read_lab(item, root);
    read_params(exercise, root, settings->devices);
    read_lets(exercise, root);
    read_requirements(exercise, root);
    read_symbols(exercise, root);

    SlotNames text_scope = { 0 };
    field_array(&parts, item->lab ? 0 : 1, G_MAXUINT);
    parts_read(exercise, &parts, settings->tolerance, &text_scope);
    read_text(exercise, root, &text_scope);
    if (!field_failed(root))
        weigh(exercise, root, settings->points);
}

/* Puts what course.json adds to an item where its own file would have had it. */
static void add_settings(const Field *root, const ItemSettings *settings)
{
    cJSON *lab = json_member(root->json, "lab");
    if (field_failed(root))
        return;
    if (settings->credit && cJSON_IsObject(lab))
        json_put(lab, "credit", cJSON_Duplicate(settings->credit, TRUE));
    else if (settings->must_be_lab)
        field_fail(root, "course.json has \"credit\" for this item, which is not a lab");
    if (settings->by_hand && !json_member(root->json, "parts"))
        cJSON_AddArrayToObject((cJSON *)root->json, "parts");
    cJSON *parts = json_member(root->json, "parts");
    const cJSON *added = cJSON_IsArray(parts) ? settings->by_hand : NULL, *part = NULL;
    cJSON_ArrayForEach (part, added) {
        cJSON *copy = cJSON_Duplicate(part, TRUE);
        json_put(copy, "kind", cJSON_CreateString(part_kind_name(PART_WRITTEN)));
        cJSON_AddItemToArray(parts, copy);
    }
}

Exercise *exercise_load(Course *course, const ItemSettings *settings, GError **error)
{
    g_autofree char *stem = g_build_filename(course->dir, "exercises", settings->id, NULL);
    g_autofree char *path = g_strconcat(stem, ".json", NULL);
    g_autofree char *lesson_path = g_strconcat(stem, ".md", NULL);
    g_autoptr(Exercise) exercise = g_new0(Exercise, 1);
    const Field root = course_file_open(&exercise->reader, path);
    exercise->seed = seed_of_text(settings->id);
    exercise->item = (Item){ .course = course,
                             .unit = settings->unit,
                             .id = settings->id,
                             .path = exercise->reader.file,
                             .lesson_path = arena_text(&exercise->reader.memory, lesson_path),
                             .assessed = settings->assessed,
                             .has_speed_table = settings->has_speed_table,
                             .release = settings->release,
                             .exercise = exercise };
    add_settings(&root, settings);
    read_exercise(exercise, &root, settings);
    return json_reader_ok(&exercise->reader, error) ? g_steal_pointer(&exercise) : NULL;
}

void exercise_free(Exercise *exercise)
{
    if (exercise)
        json_reader_clear(&exercise->reader);
    g_free(exercise);
}
