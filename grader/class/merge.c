/* Joins the shards of a grading run. */
#include "grader/class/grade.h"

#include "base/error.h"
#include "base/files.h"
#include "base/list.h"
#include "grader/class/output/speeds.h"
#include "grader/class/students/overrides.h"

#include <stdlib.h>

static const struct {
    const char *key, *difference;
} must_agree[] = {
    { "program", "versions of warptutor" },
    { "compiler", "versions of the compiler" },
    { "course_digest", "versions of the course" },
    { "assignment", "assignments" },
    { "shards", "numbers of shards" },
    { "late_penalty", "late penalties" },
    { "sheet", "gradebook columns" },
    { "inputs", "downloads, rosters, deadlines, late days or overrides" },
};

typedef struct {
    const char *const *folders;
    GPtrArray *shards;   /* Results, one for each folder */
    GHashTable *origins; /* Record -> its shard's folder */
} Merging;

static gboolean load_shards(Merging *merging, const char *out, GError **error)
{
    g_autofree char *target = realpath(out, NULL);
    for (const char *const *folder = merging->folders; *folder; folder++) {
        g_autofree char *resolved = realpath(*folder, NULL);
        if (target && g_strcmp0(resolved, target) == 0)
            return input_error(error, "%s cannot be both a shard and --out", *folder);
        Results *shard = outdir_load(*folder, error);
        if (!shard) {
            g_prefix_error(error, "%s holds no finished shard: ", *folder);
            return FALSE;
        }
        g_ptr_array_add(merging->shards, shard);
    }
    return TRUE;
}

/* A shard without kernels names no compiler, so each is compared with the first that has the key.
 */
static gboolean check_agreement(const Merging *merging, cJSON *run, GError **error)
{
    for (gsize k = 0; k < G_N_ELEMENTS(must_agree); k++) {
        const cJSON *first = NULL;
        const char *first_folder = NULL;
        for (guint i = 0; i < merging->shards->len; i++) {
            const cJSON *value =
                json_member(((Results *)merging->shards->pdata[i])->run, must_agree[k].key);
            if (value && first && !cJSON_Compare(first, value, TRUE))
                return input_error(error,
                                   "%s and %s come from different %s; grade them again alike",
                                   first_folder, merging->folders[i], must_agree[k].difference);
            if (value && !first) {
                first = value;
                first_folder = merging->folders[i];
                json_put(run, must_agree[k].key, cJSON_Duplicate(value, TRUE));
            }
        }
    }
    return TRUE;
}

static gboolean check_complete(const Merging *merging, const cJSON *run, GError **error)
{
    const guint count = (guint)CLAMP(json_number(run, "shards", 1), 1, MAX_SHARDS);
    g_autofree const char **found = g_new0(const char *, count);
    for (guint i = 0; i < merging->shards->len; i++) {
        const double number = json_number(((Results *)merging->shards->pdata[i])->run, "shard", 0);
        const guint shard = (guint)CLAMP(number, 0, count - 1);
        if (found[shard])
            return input_error(error, "%s and %s are both shard %u/%u", found[shard],
                               merging->folders[i], shard, count);
        found[shard] = merging->folders[i];
    }
    g_autoptr(GString) missing = g_string_new(NULL);
    for (guint shard = 0; shard < count; shard++)
        if (!found[shard])
            g_string_append_printf(missing, " %u/%u", shard, count);
    return missing->len == 0 || input_error(error, "missing shards:%s", missing->str);
}

/* Merging marks nothing, so decisions that the shards did not read would be lost. */
static gboolean check_overrides(const Results *merged, const char *out, GError **error)
{
    g_autofree char *path = g_build_filename(out, OVERRIDES_FILE, NULL);
    g_autofree char *hash = file_checksum(path);
    return !hash || g_str_equal(hash, results_text(merged, "overrides_hash")) ||
           input_error(error,
                       "the shards lack the decisions in %s; grade them again with "
                       "--overrides %s",
                       path, path);
}

/* An option that held in `out` must not lapse because new shards were graded without it. */
static gboolean check_options(const Results *merged, const OutDir *out, GError **error)
{
    const Results *before = out->before;
    if (!before || cJSON_IsTrue(json_member(merged->run, "forgets")) ||
        !g_str_equal(results_text(before, "assignment"), results_text(merged, "assignment")))
        return TRUE;
    static const char *const names[] = { "roster", "groups", "due" };
    const char *lapsed = NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (json_member(json_member(before->run, "options"), names[i]) &&
            !json_member(json_member(merged->run, "options"), names[i]))
            lapsed = names[i];
    if (json_number(before->run, "late_penalty", 0) > 0 &&
        json_number(merged->run, "late_penalty", 0) == 0 &&
        !cJSON_IsTrue(json_member(merged->run, "penalty_given")))
        lapsed = "late-penalty";
    return !lapsed || input_error(error,
                                  "the marks in %s were made with --%s, and the shards without; "
                                  "grade them again with it, or with --forget",
                                  out->path, lapsed);
}

static gboolean copy_documents(const char *folder, const Record *record, OutDir *out,
                               GError **error)
{
    for (guint i = 0; i < record->files->len; i++) {
        g_autofree char *path = outdir_document_path(folder, record->files->pdata[i]);
        gsize length = 0;
        g_autofree char *data = path ? file_read(path, G_MAXINT, &length, error) : NULL;
        if (path &&
            !(data && outdir_write_document(out, record->files->pdata[i], data, length, error)))
            return FALSE;
    }
    return TRUE;
}

/* A shard's feedback lacks the tables of speeds, which are of the whole class. */
static gboolean copy_files(const Merging *merging, const Results *merged, OutDir *out,
                           GError **error)
{
    g_autoptr(SpeedTables) speeds = speed_tables_new(merged);
    const gboolean lacks_speeds =
        json_number(((Results *)merging->shards->pdata[0])->run, "shards", 1) > 1;
    for (guint i = 0; i < merged->records->len; i++) {
        const Record *record = merged->records->pdata[i];
        const char *folder = g_hash_table_lookup(merging->origins, record);
        g_autofree char *path = outdir_feedback_path(folder, record->feedback);
        g_autofree char *own = path ? file_read(path, G_MAXINT, NULL, error) : NULL;
        g_autofree char *text =
            own ? speed_tables_append(lacks_speeds ? speeds : NULL, record, own) : NULL;
        if ((path && !(text && outdir_write_feedback(out, record->feedback, text, error))) ||
            !copy_documents(folder, record, out, error))
            return FALSE;
    }
    return TRUE;
}

/* Moves every shard's records into `merged`, with the other kernels that the first one knew. */
static void take_records(Merging *merging, Results *merged)
{
    for (guint i = 0; i < merging->shards->len; i++) {
        Results *shard = merging->shards->pdata[i];
        for (guint n = 0; n < shard->records->len; n++)
            g_hash_table_insert(merging->origins, shard->records->pdata[n],
                                (gpointer)merging->folders[i]);
        g_ptr_array_extend_and_steal(merged->records, g_ptr_array_ref(shard->records));
        for (const char *const *key = (const char *const[]){ "known", "remarks", NULL }; *key;
             key++)
            if (json_number(shard->run, "shard", 0) == 0 && json_member(shard->run, *key))
                json_put(merged->run, *key,
                         cJSON_DetachItemFromObjectCaseSensitive(shard->run, *key));
    }
}

static int compare_order(gconstpointer a, gconstpointer b)
{
    return (int)(*(Record *const *)a)->order - (int)(*(Record *const *)b)->order;
}

Finished *merge_shards(const char *const *folders, const char *out_path, GError **error)
{
    g_autoptr(GPtrArray) shards = g_ptr_array_new_with_free_func((GDestroyNotify)results_free);
    g_autoptr(GHashTable) origins = g_hash_table_new(NULL, NULL);
    Merging merging = { folders, shards, origins };
    if (!load_shards(&merging, out_path, error))
        return NULL;
    g_autoptr(Results) merged =
        results_new(cJSON_Duplicate(((Results *)shards->pdata[0])->run, TRUE));
    if (!check_agreement(&merging, merged->run, error) ||
        !check_complete(&merging, merged->run, error) || !check_overrides(merged, out_path, error))
        return NULL;
    guint count = 0;
    for (guint i = 0; i < shards->len; i++)
        count += ((Results *)shards->pdata[i])->records->len;
    if (count != json_number(merged->run, "students", 0)) {
        input_error(error, "the shards hold %u students, not the whole class; grade them again",
                    count);
        return NULL;
    }
    g_autoptr(OutDir) out = outdir_open(out_path, error);
    if (!out || !check_options(merged, out, error))
        return NULL;
    take_records(&merging, merged);
    g_ptr_array_sort(merged->records, compare_order);
    json_put(merged->run, "shard", cJSON_CreateNumber(0));
    json_put(merged->run, "shards", cJSON_CreateNumber(1));
    json_put(merged->run, "is_merged", cJSON_CreateTrue());
    if (!copy_files(&merging, merged, out, error))
        return NULL;
    static const char *const of_shards[] = { "inputs", "forgets", "penalty_given" };
    for (gsize i = 0; i < G_N_ELEMENTS(of_shards); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(merged->run, of_shards[i]);
    g_autoptr(cJSON) remarks = cJSON_DetachItemFromObjectCaseSensitive(merged->run, "remarks");
    Finished *finished = outdir_finish(out, g_steal_pointer(&merged), error);
    const cJSON *remark = NULL;
    cJSON_ArrayForEach (remark, remarks)
        if (finished && cJSON_IsString(remark))
            list_add(finished->remarks, "%s", remark->valuestring);
    return finished;
}
