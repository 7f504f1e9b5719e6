#include "grader/class/download/answer_set.h"

#include "base/list.h"

#include <string.h>

typedef struct PackedAnswer PackedAnswer;
struct PackedAnswer {
    const char *exercise, *part, *typed, *question;
    const Node *file;
    PackedAnswer *next; /* of the same exercise */
};

struct AnswerSet {
    GPtrArray *texts;        /* packed, one for each file */
    GArray *lines;           /* PackedAnswer, in the order of the files */
    GHashTable *by_exercise; /* id -> its first PackedAnswer */
};

static void pack(GString *packed, const char *text)
{
    g_string_append_len(packed, text, (gssize)strlen(text) + 1);
}

GString *answer_set_pack(const cJSON *answers)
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

static void add_lines(AnswerSet *set, Spool *spool, const Node *file)
{
    char *packed = spool_get(spool, file->packed);
    g_ptr_array_add(set->texts, packed);
    if (!spool_check(spool, NULL))
        return;
    for (const char *text = packed; text < packed + file->packed.length;) {
        PackedAnswer line = { .file = file };
        line.exercise = unpack(&text);
        line.part = unpack(&text);
        line.typed = unpack(&text);
        line.question = unpack(&text);
        g_array_append_val(set->lines, line);
    }
}

AnswerSet *answer_set_read(Spool *spool, const GPtrArray *files, const char *student)
{
    AnswerSet *set = g_new(AnswerSet, 1);
    set->texts = list_new();
    set->lines = g_array_new(FALSE, FALSE, sizeof(PackedAnswer));
    set->by_exercise = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < files->len; i++) {
        const Node *file = files->pdata[i];
        if (file->kind == NODE_ANSWERS && !file->problem && g_strcmp0(file->student, student) == 0)
            add_lines(set, spool, file);
    }
    for (guint i = set->lines->len; i-- > 0;) {
        PackedAnswer *line = &g_array_index(set->lines, PackedAnswer, i);
        line->next = g_hash_table_lookup(set->by_exercise, line->exercise);
        g_hash_table_insert(set->by_exercise, (gpointer)line->exercise, line);
    }
    return set;
}

void answer_set_free(AnswerSet *set)
{
    if (!set)
        return;
    g_hash_table_unref(set->by_exercise);
    g_array_unref(set->lines);
    g_ptr_array_unref(set->texts);
    g_free(set);
}

gboolean answer_set_find(const AnswerSet *set, const Item *item, GivenAnswer *answers,
                         const char **unknown)
{
    gboolean any = FALSE;
    *unknown = NULL;
    for (const PackedAnswer *line = g_hash_table_lookup(set->by_exercise, item->id); line;
         line = line->next) {
        guint index = 0;
        while (index < item->n_parts && !g_str_equal(item->part_ids[index], line->part))
            index++;
        if (index == item->n_parts) {
            *unknown = line->part;
            continue;
        }
        GivenAnswer *answer = &answers[index];
        if (!answer->file)
            *answer = (GivenAnswer){ line->typed, *line->question ? line->question : NULL,
                                     line->file, NULL };
        else if (!g_str_equal(answer->typed, line->typed))
            answer->conflicting = line->file;
        any = TRUE;
    }
    return any;
}

const char *answer_set_unknown_exercise(const AnswerSet *set, const Course *course)
{
    for (guint i = 0; i < set->lines->len; i++) {
        const PackedAnswer *line = &g_array_index(set->lines, PackedAnswer, i);
        if (!line->next && !course_has_item(course, line->exercise))
            return line->exercise;
    }
    return NULL;
}

gboolean answer_set_has_any(const AnswerSet *set)
{
    return set->lines->len > 0;
}
