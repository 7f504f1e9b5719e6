#include "grader/class/script.h"

#include <string.h>

typedef struct Line Line;
struct Line {
    const char *exercise, *part, *typed, *question;
    const Node *file;
    Line *next; /* of the same exercise */
};

struct Script {
    GPtrArray *texts;        /* packed, one for each file */
    GArray *lines;           /* Line, in the order of the files */
    GHashTable *by_exercise; /* id -> its first Line */
};

static void pack(GString *packed, const char *text)
{
    g_string_append_len(packed, text, (gssize)strlen(text) + 1);
}

GString *script_pack(const cJSON *answers)
{
    GString *packed = g_string_new(NULL);
    const cJSON *exercise = NULL, *part = NULL;
    g_autoptr(GHashTable) questions = g_hash_table_new(g_str_hash, g_str_equal);
    cJSON_ArrayForEach (exercise, json_member(answers, "questions"))
        g_hash_table_insert(questions, exercise->string, (gpointer)exercise);
    cJSON_ArrayForEach (exercise, json_member(answers, "answers")) {
        const cJSON *asked = g_hash_table_lookup(questions, exercise->string);
        cJSON_ArrayForEach (part, exercise) {
            const char *typed = part->valuestring, *question = json_string(asked, part->string);
            if (!typed[strspn(typed, " \t\r\n")])
                continue;
            pack(packed, exercise->string);
            pack(packed, part->string);
            pack(packed, typed);
            pack(packed, question ? question : "");
        }
    }
    return packed;
}

static const char *unpack(const char **text)
{
    const char *field = *text;
    *text += strlen(field) + 1;
    return field;
}

static void add_lines(Script *script, Spool *spool, const Node *file)
{
    char *packed = spool_get(spool, file->packed);
    g_ptr_array_add(script->texts, packed);
    if (!spool_check(spool, NULL))
        return;
    for (const char *text = packed; text < packed + file->packed.length;) {
        Line line = { .file = file };
        line.exercise = unpack(&text);
        line.part = unpack(&text);
        line.typed = unpack(&text);
        line.question = unpack(&text);
        g_array_append_val(script->lines, line);
    }
}

Script *script_read(Spool *spool, const Entrant *entrant)
{
    Script *script = g_new(Script, 1);
    script->texts = g_ptr_array_new_with_free_func(g_free);
    script->lines = g_array_new(FALSE, FALSE, sizeof(Line));
    script->by_exercise = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < entrant->files->len; i++) {
        const Node *file = entrant->files->pdata[i];
        if (file->kind == NODE_ANSWERS && !file->problem &&
            g_strcmp0(file->student, entrant->claim) == 0)
            add_lines(script, spool, file);
    }
    for (guint i = script->lines->len; i-- > 0;) {
        Line *line = &g_array_index(script->lines, Line, i);
        line->next = g_hash_table_lookup(script->by_exercise, line->exercise);
        g_hash_table_insert(script->by_exercise, (gpointer)line->exercise, line);
    }
    return script;
}

void script_free(Script *script)
{
    if (!script)
        return;
    g_hash_table_unref(script->by_exercise);
    g_array_unref(script->lines);
    g_ptr_array_unref(script->texts);
    g_free(script);
}

gboolean script_answers(const Script *script, const Item *item, ScriptAnswer *answers,
                        const char **stray)
{
    gboolean any = FALSE;
    *stray = NULL;
    for (const Line *line = g_hash_table_lookup(script->by_exercise, item->id); line;
         line = line->next) {
        guint index = 0;
        while (index < item->n_parts && !g_str_equal(item->part_ids[index], line->part))
            index++;
        if (index == item->n_parts) {
            *stray = line->part;
            continue;
        }
        ScriptAnswer *answer = &answers[index];
        if (!answer->file)
            *answer = (ScriptAnswer){ line->typed, *line->question ? line->question : NULL,
                                      line->file, NULL };
        else if (!g_str_equal(answer->typed, line->typed))
            answer->rival = line->file;
        any = TRUE;
    }
    return any;
}

const char *script_stray_exercise(const Script *script, const Course *course)
{
    for (guint i = 0; i < script->lines->len; i++) {
        const Line *line = &g_array_index(script->lines, Line, i);
        if (!line->next && !course_has_item(course, line->exercise))
            return line->exercise;
    }
    return NULL;
}

gboolean script_has_answers(const Script *script)
{
    return script->lines->len > 0;
}
