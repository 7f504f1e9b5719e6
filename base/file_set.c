#include "base/file_set.h"

#include "base/error.h"
#include "base/files.h"
#include "base/list.h"

#include <glib/gstdio.h>
#include <string.h>

FileSet *file_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
}

FileSet *file_set_read(const char *folder, const GPtrArray *paths, gsize limit, GError **error)
{
    g_autoptr(FileSet) files = file_set_new();
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *full = g_build_filename(folder, paths->pdata[i], NULL);
        gsize length = 0;
        char *data = file_read(full, limit, &length, error);
        if (!data)
            return NULL;
        g_hash_table_insert(files, g_strdup(paths->pdata[i]), g_bytes_new_take(data, length));
    }
    return g_steal_pointer(&files);
}

void file_set_put_text(FileSet *files, const char *path, const char *text)
{
    g_hash_table_insert(files, g_strdup(path), g_bytes_new(text, strlen(text)));
}

void file_set_put_json(FileSet *files, const char *path, const cJSON *json)
{
    g_autofree char *text = json_format(json);
    file_set_put_text(files, path, text);
}

cJSON *file_set_json(FileSet *files, const char *path, GError **error)
{
    GBytes *bytes = g_hash_table_lookup(files, path);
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

static gboolean write_file(FileSet *files, const char *folder, const char *path, GError **error)
{
    g_autofree char *full = g_build_filename(folder, path, NULL);
    gsize length = 0;
    const char *data = g_bytes_get_data(g_hash_table_lookup(files, path), &length);
    return file_replace(full, data ? data : "", (gssize)length, error);
}

static gboolean write_all(FileSet *files, const char *folder, GError **error)
{
    g_autofree const char **paths = (const char **)g_hash_table_get_keys_as_array(files, NULL);
    for (int is_top = 0; is_top <= 1; is_top++)
        for (const char **path = paths; *path; path++)
            if ((strchr(*path, '/') == NULL) == is_top && !write_file(files, folder, *path, error))
                return FALSE;
    return TRUE;
}

gboolean file_set_write(FileSet *files, const char *folder, GError **error)
{
    return is_vacant(folder, error) && write_all(files, folder, error);
}

/* ---- Updating ---- */

/* The manifest of these files: their hashes, as file_checksum gives them, by path. */
static cJSON *hashes_of(FileSet *files)
{
    g_autofree const char **keys = (const char **)g_hash_table_get_keys_as_array(files, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (const char **path = keys; *path; path++)
        g_ptr_array_add(paths, (gpointer)*path);
    list_sort(paths);
    cJSON *hashes = cJSON_CreateObject();
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *hash = g_compute_checksum_for_bytes(
            G_CHECKSUM_MD5, g_hash_table_lookup(files, paths->pdata[i]));
        cJSON_AddStringToObject(hashes, paths->pdata[i], hash);
    }
    return hashes;
}

/* Moves the file aside if it is neither what was written there nor what is about to be. */
static gboolean keep_if_edited(const char *path, const char *written, const char *wanted,
                               GPtrArray *notes, GError **error)
{
    g_autofree char *present = file_checksum(path);
    if (!present || g_strcmp0(present, written) == 0 || g_strcmp0(present, wanted) == 0)
        return TRUE;
    g_autofree char *copy = g_strdup_printf("%s.edited-%.8s", path, present);
    list_add(notes, "%s had been edited, and is kept as %s", path, copy);
    return g_rename(path, copy) == 0 || input_error(error, "cannot rename %s", path);
}

static gboolean make_room(const char *folder, const cJSON *before, const cJSON *now,
                          GPtrArray *notes, GError **error)
{
    const cJSON *entry = NULL;
    cJSON_ArrayForEach (entry, now) {
        g_autofree char *path = g_build_filename(folder, entry->string, NULL);
        if (!keep_if_edited(path, json_string(before, entry->string), entry->valuestring, notes,
                            error))
            return FALSE;
    }
    cJSON_ArrayForEach (entry, before) {
        g_autofree char *path = g_build_filename(folder, entry->string, NULL);
        if (json_member(now, entry->string) || strstr(entry->string, ".."))
            continue;
        if (!keep_if_edited(path, entry->valuestring, NULL, notes, error))
            return FALSE;
        if (g_file_test(path, G_FILE_TEST_EXISTS) && g_unlink(path) != 0)
            return input_error(error, "cannot remove the outdated %s", path);
    }
    return TRUE;
}

GPtrArray *file_set_update(FileSet *files, const char *folder, const char *manifest, GError **error)
{
    g_autofree char *path = g_build_filename(folder, manifest, NULL);
    const gboolean is_new = !g_file_test(path, G_FILE_TEST_EXISTS);
    g_autoptr(cJSON) before = is_new ? NULL : json_load(path, error), now = hashes_of(files);
    g_autoptr(GPtrArray) notes = list_new();
    /* A first run that is cut short must leave a folder that the next one takes. */
    const gboolean is_ready =
        is_new ? is_vacant(folder, error) && file_replace(path, "{}\n", -1, error)
               : before && make_room(folder, before, now, notes, error);
    return is_ready && write_all(files, folder, error) && json_save(now, path, error)
               ? g_steal_pointer(&notes)
               : NULL;
}
