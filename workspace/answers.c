#include "workspace/answers.h"

#include "base/error.h"
#include "course/course.h"

/* The members that belong to one student id. */
static const char *const personal_keys[] = { "answers", "questions", "superseded" };

char *student_id_fold(const char *id)
{
    g_autofree char *key = id ? course_student_key(id) : NULL;
    return key && *key ? g_steal_pointer(&key) : NULL;
}

cJSON *answers_new(const char *course_id, const char *student)
{
    cJSON *answers = cJSON_CreateObject();
    cJSON_AddNumberToObject(answers, "format", STORED_FORMAT);
    cJSON_AddStringToObject(answers, "course", course_id);
    if (student)
        cJSON_AddStringToObject(answers, "student", student);
    cJSON_AddObjectToObject(answers, "answers");
    return answers;
}

gboolean stored_format_check(const cJSON *file, const char *name, GError **error)
{
    const double format = json_number(file, "format", 0);
    if (format > STORED_FORMAT)
        return input_error(error, "%s: has format %g, from a newer warptutor; upgrade to open it",
                           name, format);
    if (format != STORED_FORMAT)
        return input_error(error, "%s: lacks \"format\": %d", name, STORED_FORMAT);
    return TRUE;
}

/* table: { exercise: { part: "text" } } */
static gboolean check_table(const cJSON *answers, const char *key, const char *name, GError **error)
{
    const cJSON *table = json_member(answers, key);
    if (table && !cJSON_IsObject(table))
        return input_error(error, "%s: \"%s\" must be an object", name, key);
    const cJSON *exercise = NULL, *part = NULL;
    cJSON_ArrayForEach (exercise, table) {
        if (!cJSON_IsObject(exercise))
            return input_error(error, "%s: %s.%s must be an object", name, key, exercise->string);
        cJSON_ArrayForEach (part, exercise)
            if (!cJSON_IsString(part))
                return input_error(error, "%s: %s.%s.%s must be text in quotes", name, key,
                                   exercise->string, part->string);
    }
    return TRUE;
}

gboolean answers_check(const cJSON *answers, const char *name, const char *course_id,
                       GError **error)
{
    if (!stored_format_check(answers, name, error))
        return FALSE;
    const char *course = json_string(answers, "course");
    if (course && !g_str_equal(course, course_id))
        return input_error(error, "%s: belongs to the course '%s', not '%s'", name, course,
                           course_id);
    const cJSON *student = json_member(answers, "student");
    if (student && !cJSON_IsString(student) && !cJSON_IsNull(student))
        return input_error(error, "%s: \"student\" must be text in quotes", name);
    return check_table(answers, "answers", name, error) &&
           check_table(answers, "questions", name, error);
}

static const char *cell(const cJSON *answers, const char *table, const char *exercise,
                        const char *part)
{
    return json_string(json_member(json_member(answers, table), exercise), part);
}

StoredAnswer answers_get(const cJSON *answers, const char *exercise, const char *part,
                         const char *question)
{
    const char *typed = cell(answers, "answers", exercise, part);
    const char *asked = cell(answers, "questions", exercise, part);
    const gboolean changed = typed && asked && question && !g_str_equal(asked, question);
    return (StoredAnswer){ typed, changed, asked };
}

static void keep_superseded(cJSON *answers, const char *exercise, const char *part)
{
    cJSON *record = cJSON_CreateObject();
    cJSON_AddStringToObject(record, "exercise", exercise);
    cJSON_AddStringToObject(record, "part", part);
    cJSON_AddStringToObject(record, "answer", cell(answers, "answers", exercise, part));
    cJSON_AddStringToObject(record, "question", cell(answers, "questions", exercise, part));
    if (!cJSON_IsArray(json_member(answers, "superseded")))
        json_put(answers, "superseded", cJSON_CreateArray());
    cJSON_AddItemToArray(json_member(answers, "superseded"), record);
}

void answers_set(cJSON *answers, const char *exercise, const char *part, const char *typed,
                 const char *question)
{
    if (answers_get(answers, exercise, part, question).changed)
        keep_superseded(answers, exercise, part);
    json_put(json_put_object(json_put_object(answers, "answers"), exercise), part,
             cJSON_CreateString(typed));
    if (question)
        json_put(json_put_object(json_put_object(answers, "questions"), exercise), part,
                 cJSON_CreateString(question));
    else
        cJSON_DeleteItemFromObjectCaseSensitive(
            json_member(json_member(answers, "questions"), exercise), part);
}

static void move_personal(cJSON *from, cJSON *to)
{
    for (gsize i = 0; i < G_N_ELEMENTS(personal_keys); i++) {
        cJSON *item = cJSON_DetachItemFromObjectCaseSensitive(from, personal_keys[i]);
        if (item)
            json_put(to, personal_keys[i], item);
    }
}

void answers_switch_student(cJSON *answers, const char *student)
{
    g_autofree char *old = student_id_fold(json_string(answers, "student"));
    if (g_strcmp0(old, student) != 0) {
        if (cJSON_GetArraySize(json_member(answers, "answers")) > 0)
            move_personal(answers,
                          json_put_object(json_put_object(answers, "earlier"), old ? old : ""));
        g_autoptr(cJSON) restored =
            cJSON_DetachItemFromObjectCaseSensitive(json_member(answers, "earlier"), student);
        move_personal(restored, answers);
        json_put_object(answers, "answers");
    }
    json_put(answers, "student", cJSON_CreateString(student));
}
