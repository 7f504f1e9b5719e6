#include "course/contents.h"

#include "base/error.h"
#include "base/files.h"

#include <string.h>

enum { MAX_DEPTH = 8, MAX_FILES = 10000 };

static gboolean add_folder(const Course *course, const char *folder, guint depth, GPtrArray *paths,
                           GError **error)
{
    g_autofree char *full = g_build_filename(course->dir, folder, NULL);
    if (depth > MAX_DEPTH || paths->len > MAX_FILES)
        return input_error(error, "%s: a course may have %d files, %d folders deep", full,
                           MAX_FILES, MAX_DEPTH);
    g_autoptr(GDir) dir = g_dir_open(full, 0, error);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (name[0] == '.' || name[0] == '#' || g_str_has_suffix(name, "~"))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *entry = g_build_filename(full, name, NULL);
        if (!g_file_test(entry, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
        else if (!add_folder(course, path, depth + 1, paths, error))
            return FALSE;
    }
    return dir != NULL;
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *course_contents(const Course *course, GError **error)
{
    static const char *const folders[] = { "exercises", "kernels" };
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(paths, g_strdup("course.json"));
    for (gsize i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *full = g_build_filename(course->dir, folders[i], NULL);
        if (g_file_test(full, G_FILE_TEST_IS_DIR) &&
            !add_folder(course, folders[i], 1, paths, error))
            return NULL;
    }
    g_ptr_array_sort(paths, compare_paths);
    return g_steal_pointer(&paths);
}

char *course_digest(const Course *course, GError **error)
{
    g_autoptr(GPtrArray) paths = course_contents(course, error);
    if (!paths)
        return NULL;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (g_str_has_suffix(path, ".md"))
            continue;
        g_autofree char *full = g_build_filename(course->dir, path, NULL);
        gsize length = 0;
        g_autofree char *data = file_read(full, MAX_COURSE_FILE_BYTES, &length, error);
        if (!data)
            return NULL;
        g_autofree char *header = g_strdup_printf("%zu %s\n", length, path);
        g_checksum_update(checksum, (const guchar *)header, -1);
        g_checksum_update(checksum, (const guchar *)data, length);
    }
    return g_strdup(g_checksum_get_string(checksum));
}
