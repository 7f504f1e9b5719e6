#include "grader/class/download.h"

#include "base/error.h"
#include "grader/class/script.h"
#include "grader/class/sheet.h"
#include "workspace/answers.h"

#include <string.h>

enum { MOST_LISTED = 10 };

void download_free(Download *download)
{
    if (!download)
        return;
    g_ptr_array_unref(download->uploads);
    g_ptr_array_unref(download->roots);
    g_ptr_array_unref(download->remarks);
    spool_free(download->spool);
    g_free(download);
}

/* Someone who writes the file by hand leaves the quotation marks off a number. */
static void quote_numbers(cJSON *answers)
{
    cJSON *exercise = NULL;
    cJSON_ArrayForEach (exercise, json_member(answers, "answers")) {
        for (cJSON *part = cJSON_IsObject(exercise) ? exercise->child : NULL, *next; part;
             part = next) {
            next = part->next;
            if (!cJSON_IsNumber(part))
                continue;
            g_autofree char *text = g_strdup_printf("%.15g", part->valuedouble);
            cJSON *quoted = cJSON_CreateString(text);
            quoted->string = g_steal_pointer(&part->string);
            cJSON_ReplaceItemViaPointer(exercise, part, quoted);
        }
    }
}

typedef struct {
    const Download *download;
    GPtrArray *nodes;
} DownloadReading;

static gboolean read_student(guint index, guint thread, gpointer data, GError **error)
{
    (void)thread, (void)error;
    const DownloadReading *reading = data;
    Node *node = reading->nodes->pdata[index];
    if (node->kind != NODE_ANSWERS || (node->problem && !node->is_sheet))
        return TRUE;
    g_autoptr(GError) problem = NULL;
    g_autofree char *text = spool_get(reading->download->spool, node->blob);
    g_autoptr(cJSON) answers = json_parse("answers.json", text, node->blob.length, &problem);
    quote_numbers(answers);
    node->student = student_id_fold(json_string(answers, "student"));
    node->assignment = g_strdup(json_string(answers, "assignment"));
    if (node->student && strlen(node->student) > MAX_STUDENT_ID_BYTES) {
        g_clear_pointer(&node->student, g_free);
        node_refuse(node, "has a student id of more than %d bytes", MAX_STUDENT_ID_BYTES);
    }
    if (!answers || !answers_check(answers, "the file", reading->download->course_id, &problem))
        node_refuse(node, "cannot be used (%s)", problem->message);
    else if (!json_member(answers, "answers"))
        node_refuse(node, "has no \"answers\" key");
    else if (!json_member(answers, "answers")->child &&
             cJSON_GetArraySize(json_member(answers, "earlier")) > 0)
        node_refuse(node, "has answers only under an earlier student id");
    g_autoptr(GString) packed = node->problem ? NULL : script_pack(answers);
    if (packed)
        node->packed = spool_put(reading->download->spool, packed->str, packed->len);
    return TRUE;
}

static GPtrArray *lab_ids(Course *course, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < course->n_items; i++) {
        const Item *item = course_item(course, course->item_ids[i], error);
        if (!item)
            return NULL;
        if (item->lab)
            g_ptr_array_add(ids, (gpointer)item->id);
    }
    g_ptr_array_add(ids, NULL);
    return g_steal_pointer(&ids);
}

static gboolean read_paths(Download *download, Course *course, const char *const *paths,
                           GError **error)
{
    g_autoptr(GPtrArray) labs = lab_ids(course, error);
    if (!labs)
        return FALSE;
    const TreeReader reader = { download->spool, (const char *const *)labs->pdata };
    for (const char *const *path = paths; *path; path++) {
        Node *root = sheet_is_named(*path)
                         ? sheet_read(course, download->spool, *path, download->remarks, error)
                         : tree_read(&reader, *path, error);
        if (!root)
            return FALSE;
        g_ptr_array_add(download->roots, root);
        if (root->problem && !paths[1])
            return input_error(error, "%s %s%s", *path, root->problem,
                               root->is_archive && root->children->len > 1
                                   ? ". If it is a whole class's, unpack it and grade the folder"
                                   : "");
    }
    return TRUE;
}

/* carol.pdf, among the others' zips, may be all that Carol handed in. */
static void remark_on_strays(Download *download, const GPtrArray *nodes)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < download->uploads->len; i++) {
        const GPtrArray *files = ((const Upload *)download->uploads->pdata[i])->files;
        for (guint n = 0; n < files->len; n++)
            g_hash_table_add(taken, files->pdata[n]);
    }
    g_autoptr(GString) listed = g_string_new(NULL);
    guint count = 0;
    for (guint i = 0; i < nodes->len; i++) {
        const Node *node = nodes->pdata[i];
        if (node->children || g_hash_table_contains(taken, node) || ++count > MOST_LISTED)
            continue;
        g_autofree char *path = node_path(node);
        g_string_append_printf(listed, "\n  %s", g_strdelimit(path, "\n", ' '));
    }
    if (count > MOST_LISTED)
        g_string_append_printf(listed, "\n  and %u more", count - MOST_LISTED);
    if (count > 0)
        list_add(download->remarks,
                 "These files are in no submission, and were not marked (give an answer sheet as a "
                 "PATH of its own):%s",
                 listed->str);
}

Download *download_read(Course *course, const char *const *paths, guint jobs, GError **error)
{
    g_autoptr(Download) download = g_new0(Download, 1);
    download->roots = g_ptr_array_new_with_free_func((GDestroyNotify)node_free);
    download->uploads = g_ptr_array_new_with_free_func((GDestroyNotify)upload_free);
    download->remarks = g_ptr_array_new_with_free_func(g_free);
    download->course_id = course->id;
    download->spool = spool_new(error);
    if (!download->spool || !read_paths(download, course, paths, error))
        return NULL;

    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    for (guint i = 0; i < download->roots->len; i++)
        node_collect(download->roots->pdata[i], nodes);
    DownloadReading reading = { download, nodes };
    parallel_for(nodes->len, jobs, read_student, &reading, NULL);
    uploads_find(download->roots, download->spool, download->uploads);
    remark_on_strays(download, nodes);
    return spool_check(download->spool, error) ? g_steal_pointer(&download) : NULL;
}
