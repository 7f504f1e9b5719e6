#include "grader/class/script.h"

#include <string.h>

struct Script {
    GPtrArray *files;     /* Node */
    GPtrArray *documents; /* cJSON, one for each file */
};

Script *script_read(const Download *download, const Entrant *entrant)
{
    Script *script = g_new(Script, 1);
    script->files = g_ptr_array_new();
    script->documents = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete);
    for (guint i = 0; i < entrant->files->len; i++) {
        Node *file = entrant->files->pdata[i];
        const gboolean is_theirs =
            file->kind == NODE_ANSWERS && g_strcmp0(file->student, entrant->claim) == 0;
        cJSON *document = is_theirs ? download_answers(download, file) : NULL;
        if (document) {
            g_ptr_array_add(script->files, file);
            g_ptr_array_add(script->documents, document);
        }
    }
    return script;
}

void script_free(Script *script)
{
    if (!script)
        return;
    g_ptr_array_unref(script->files);
    g_ptr_array_unref(script->documents);
    g_free(script);
}

static gboolean is_blank(const char *typed)
{
    return !typed[strspn(typed, " \t\r\n")];
}

static void take_answer(ScriptAnswer *answer, const Node *file, const cJSON *part,
                        const cJSON *questions)
{
    if (!answer->file) {
        answer->file = file;
        answer->stored.typed = part->valuestring;
        answer->stored.question = json_string(questions, part->string);
    } else if (!g_str_equal(answer->stored.typed, part->valuestring)) {
        answer->rival = file;
    }
}

gboolean script_answers(const Script *script, const Item *item, ScriptAnswer *answers,
                        const char **stray)
{
    gboolean any = FALSE;
    *stray = NULL;
    for (guint i = 0; i < script->documents->len; i++) {
        const cJSON *document = script->documents->pdata[i], *part = NULL;
        const cJSON *parts = json_member(json_member(document, "answers"), item->id);
        const cJSON *questions = json_member(json_member(document, "questions"), item->id);
        cJSON_ArrayForEach (part, parts) {
            guint index = 0;
            while (index < item->n_parts && !g_str_equal(item->part_ids[index], part->string))
                index++;
            if (is_blank(part->valuestring))
                continue;
            if (index == item->n_parts)
                *stray = part->string;
            else
                take_answer(&answers[index], script->files->pdata[i], part, questions);
            any |= index < item->n_parts;
        }
    }
    return any;
}

const char *script_stray_exercise(const Script *script, const Course *course)
{
    for (guint i = 0; i < script->documents->len; i++) {
        const cJSON *exercise = NULL;
        cJSON_ArrayForEach (exercise, json_member(script->documents->pdata[i], "answers"))
            if (exercise->child && !course_has_item(course, exercise->string))
                return exercise->string;
    }
    return NULL;
}

gboolean script_has_answers(const Script *script)
{
    for (guint i = 0; i < script->documents->len; i++) {
        const cJSON *answers = json_member(script->documents->pdata[i], "answers");
        if (answers && answers->child)
            return TRUE;
    }
    return FALSE;
}
