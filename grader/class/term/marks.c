#include "grader/class/term/marks.h"

#include "base/list.h"
#include "grader/class/output/outdir.h"

#include <stdlib.h>

static void marks_free(gpointer data)
{
    AssignmentMarks *marks = data;
    g_hash_table_unref(marks->by_id);
    results_free(marks->results);
    g_free(marks->folder);
    g_free(marks);
}

GPtrArray *marks_list_new(void)
{
    return g_ptr_array_new_with_free_func(marks_free);
}

static gboolean add_folder(GPtrArray *list, const char *folder, const char *except, GError **error)
{
    g_autofree char *resolved = realpath(folder, NULL);
    g_autofree char *left_out = except ? realpath(except, NULL) : NULL;
    gboolean is_wanted =
        resolved && outdir_has_results(folder) && g_strcmp0(resolved, left_out) != 0;
    for (guint i = 0; is_wanted && i < list->len; i++)
        is_wanted = !g_str_equal(((AssignmentMarks *)list->pdata[i])->folder, resolved);
    g_autoptr(Results) results = is_wanted ? outdir_load(folder, error) : NULL;
    if (!results || json_number(results->run, "shards", 1) > 1)
        return results || !is_wanted;
    AssignmentMarks *marks = g_new(AssignmentMarks, 1);
    marks->folder = g_steal_pointer(&resolved);
    marks->by_id = results_index(results);
    marks->results = g_steal_pointer(&results);
    g_ptr_array_add(list, marks);
    return TRUE;
}

gboolean marks_list_add(GPtrArray *list, const char *folder, const char *except, GError **error)
{
    if (outdir_has_results(folder))
        return add_folder(list, folder, except, error);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, error);
    g_autoptr(GPtrArray) paths = list_new();
    for (const char *name; dir && (name = g_dir_read_name(dir));)
        g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    list_sort(paths);
    for (guint i = 0; i < paths->len; i++)
        if (!add_folder(list, paths->pdata[i], except, error))
            return FALSE;
    return dir != NULL;
}

const AssignmentMarks *marks_list_find(const GPtrArray *list, const char *course_id,
                                       const char *assignment_id, guint *count)
{
    const AssignmentMarks *found = NULL;
    *count = 0;
    for (guint i = 0; i < list->len; i++) {
        const AssignmentMarks *marks = list->pdata[i];
        if (g_str_equal(results_text(marks->results, "course"), course_id) &&
            g_str_equal(results_text(marks->results, "assignment"), assignment_id)) {
            found = marks;
            ++*count;
        }
    }
    return *count == 1 ? found : NULL;
}

const Record *marks_record_of(const AssignmentMarks *marks, const GPtrArray *ids,
                              gboolean *is_doubled)
{
    const Record *found = NULL;
    *is_doubled = FALSE;
    for (guint i = 0; i < ids->len; i++) {
        gpointer record = NULL;
        if (!g_hash_table_lookup_extended(marks->by_id, ids->pdata[i], NULL, &record))
            continue;
        *is_doubled |= !record || (found && found != record);
        found = record;
    }
    return *is_doubled ? NULL : found;
}
