#include "grader/author/draft.h"

#include "base/error.h"
#include "base/files.h"

#include <string.h>

Draft *draft_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
}

Draft *draft_of_course(const Course *course, GError **error)
{
    g_autoptr(GPtrArray) paths = course_contents(course, error);
    if (!paths)
        return NULL;
    g_autoptr(Draft) draft = draft_new();
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *full = g_build_filename(course->dir, paths->pdata[i], NULL);
        gsize length = 0;
        char *data = file_read(full, MAX_COURSE_FILE_BYTES, &length, error);
        if (!data)
            return NULL;
        g_hash_table_insert(draft, g_strdup(paths->pdata[i]), g_bytes_new_take(data, length));
    }
    return g_steal_pointer(&draft);
}

void draft_put_text(Draft *draft, const char *path, const char *text)
{
    g_hash_table_insert(draft, g_strdup(path), g_bytes_new(text, strlen(text)));
}

void draft_put_json(Draft *draft, const char *path, const cJSON *json)
{
    g_autofree char *text = json_format(json);
    draft_put_text(draft, path, text);
}

cJSON *draft_json(Draft *draft, const char *path, GError **error)
{
    GBytes *bytes = g_hash_table_lookup(draft, path);
    if (!bytes) {
        input_error(error, "%s is missing", path);
        return NULL;
    }
    return json_parse(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

/* A fresh clone, with nothing but hidden files, counts as empty. */
static gboolean is_vacant(const char *folder, GError **error)
{
    if (!g_file_test(folder, G_FILE_TEST_EXISTS))
        return TRUE;
    g_autoptr(GDir) dir = g_dir_open(folder, 0, error);
    for (const char *name; dir && (name = g_dir_read_name(dir));)
        if (name[0] != '.')
            return input_error(error, "%s is not empty; name a new folder", folder);
    return dir != NULL;
}

static gboolean write_file(Draft *draft, const char *folder, const char *path, GError **error)
{
    g_autofree char *full = g_build_filename(folder, path, NULL);
    gsize length = 0;
    const char *data = g_bytes_get_data(g_hash_table_lookup(draft, path), &length);
    return file_replace(full, data ? data : "", (gssize)length, error);
}

gboolean draft_write(Draft *draft, const char *folder, GError **error)
{
    if (!is_vacant(folder, error))
        return FALSE;
    g_autofree const char **paths = (const char **)g_hash_table_get_keys_as_array(draft, NULL);
    for (const char **path = paths; *path; path++)
        if (!g_str_equal(*path, "course.json") && !write_file(draft, folder, *path, error))
            return FALSE;
    return write_file(draft, folder, "course.json", error);
}
