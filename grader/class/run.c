#include "grader/class/run.h"

#include "base/files.h"
#include "base/version.h"
#include "course/question.h"
#include "workspace/answers.h"

#include <string.h>

char *run_program_id(void)
{
    g_autofree char *path = program_path();
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : g_bytes_new(NULL, 0);
    g_autofree char *hash = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes);
    return g_strdup_printf("%s+%.8s", WARPTUTOR_VERSION, hash);
}

static void add_items(cJSON *run, const Plan *plan)
{
    cJSON *items = cJSON_AddArrayToObject(run, "items");
    for (guint i = 0; i < plan->n_items; i++) {
        const Item *item = plan->items[i];
        cJSON *json = cJSON_CreateObject();
        cJSON_AddStringToObject(json, "id", item->id);
        cJSON_AddStringToObject(json, "title", item->title);
        cJSON_AddNumberToObject(json, "points", item->points);
        cJSON_AddItemToObject(json, "parts",
                              cJSON_CreateStringArray(item->part_ids, (int)item->n_parts));
        cJSON_AddItemToArray(items, json);
    }
}

static void add_wording(cJSON *wording, const Part *part, const char *mistake, const char *text)
{
    g_autofree char *key =
        g_strconcat(part->question->item->id, ".", part->id, mistake ? " " : NULL, mistake, NULL);
    json_put(wording, key, cJSON_CreateString(text));
}

/* What each part asks and what each mistake means, with the numbers of variant 0. */
static void add_wordings(cJSON *run, const Plan *plan)
{
    cJSON *wording = cJSON_AddObjectToObject(run, "wording");
    for (guint i = 0; i < plan->n_items; i++) {
        g_autoptr(Question) question = question_draw(plan->items[i], 0, NULL);
        for (guint n = 0; question && n < question->n_parts; n++) {
            const Part *part = &question->parts[n];
            add_wording(wording, part, NULL, part_prompt(part));
            for (guint m = 0; m < part->n_mistakes; m++)
                add_wording(wording, part, part_mistake_id(part, m),
                            part_mistake_feedback(part, m));
            for (guint m = 0; m < part->n_options; m++)
                add_wording(wording, part, part->options[m].key, part_option_text(part, m));
        }
    }
}

static void add_sheet(cJSON *run, const Roster *roster)
{
    cJSON *sheet = cJSON_AddObjectToObject(run, "sheet");
    cJSON_AddItemToObject(sheet, "header", json_from_strings(roster->header));
    if (roster->points > 0)
        cJSON_AddNumberToObject(sheet, "points", roster->points);
    cJSON_AddBoolToObject(sheet, "feedback", roster->has_feedback);
    cJSON_AddBoolToObject(sheet, "new_column", roster->is_new_column);
    cJSON_AddBoolToObject(sheet, "capped", roster->system == SYSTEM_MOODLE); /* it skips more */
}

static void hash_text(GChecksum *checksum, const char *text)
{
    g_checksum_update(checksum, (const guchar *)text, (gssize)strlen(text) + 1);
}

/* Of the whole class, so that shards of different downloads, rosters or overrides do not merge. */
static char *inputs_hash(const RunFacts *facts)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    hash_text(checksum, facts->rules->due ? facts->rules->due : "");
    for (guint i = 0; i < facts->entrants->len; i++) {
        g_autoptr(Record) record = score_begin_record(facts->rules, facts->entrants->pdata[i]);
        g_autoptr(cJSON) json = record_to_json(record);
        g_autofree char *text = json_format(json);
        hash_text(checksum, text);
    }
    return g_strdup(g_checksum_get_string(checksum));
}

cJSON *run_describe(const RunFacts *facts, GError **error)
{
    const Plan *plan = facts->rules->plan;
    g_autofree char *digest = course_digest(plan->course, error);
    if (!digest)
        return NULL;
    g_autofree char *decided =
        facts->overrides_path ? overrides_file_hash(facts->overrides_path) : NULL;
    g_autofree char *inputs = facts->shards > 1 ? inputs_hash(facts) : NULL;
    const char *const texts[][2] = {
        { "title", plan->title },
        { "course", plan->course->id },
        { "assignment", plan->assignment->id },
        { "course_digest", digest },
        { "program", facts->program },
        { "compiler", facts->compiler },
        { "overrides", facts->overrides_path },
        { "overrides_hash", decided },
        { "inputs", inputs },
    };
    cJSON *run = cJSON_CreateObject();
    cJSON_AddNumberToObject(run, "format", STORED_FORMAT);
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        if (texts[i][1])
            cJSON_AddStringToObject(run, texts[i][0], texts[i][1]);
    cJSON_AddNumberToObject(run, "max", plan->maximum);
    cJSON_AddNumberToObject(run, "late_penalty", facts->rules->late_penalty);
    cJSON_AddNumberToObject(run, "students", facts->entrants->len);
    cJSON_AddNumberToObject(run, "shard", facts->shard);
    cJSON_AddNumberToObject(run, "shards", facts->shards);
    add_items(run, plan);
    add_wordings(run, plan);
    if (facts->roster)
        add_sheet(run, facts->roster);
    return run;
}
