#include "workspace/labfiles.h"

#include "base/error.h"
#include "base/files.h"
#include "base/list.h"

#include <glib/gstdio.h>
#include <string.h>

enum { PATIENCE_MS = 10000, MAX_NAME_LENGTH = 40, MAX_BACKUP_BYTES = 64 << 20 };

char *labfile_path(const Workspace *workspace, const char *lab_id, const char *variant)
{
    return g_strconcat(workspace_folder(workspace), "/labs/", lab_id, variant ? "." : "",
                       variant ? variant : "", ".cu", NULL);
}

/* A link that leads nowhere is the learner's too. */
static gboolean is_taken(const char *path)
{
    GStatBuf info;
    return g_lstat(path, &info) == 0;
}

char *labfile_ensure(const Workspace *workspace, const char *lab_id, const char *starter,
                     GError **error)
{
    g_autofree char *path = labfile_path(workspace, lab_id, NULL);
    if (is_taken(path))
        return g_steal_pointer(&path);
    g_autoptr(FolderLock) lock = folder_lock(workspace_folder(workspace), PATIENCE_MS, error);
    if (!lock || (!is_taken(path) && !file_replace(path, starter, -1, error)))
        return NULL;
    return g_steal_pointer(&path);
}

static gboolean is_variant_name(const char *name)
{
    const gsize length = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_");
    return length > 0 && length <= MAX_NAME_LENGTH && !name[length];
}

char *labfile_add_variant(const Workspace *workspace, const char *lab_id, const char *name,
                          const char *source, GError **error)
{
    if (!is_variant_name(name)) {
        input_error(error, "a variant's name is 1 to %d letters, digits, '-' and '_'",
                    MAX_NAME_LENGTH);
        return NULL;
    }
    g_autofree char *path = labfile_path(workspace, lab_id, name);
    g_autoptr(FolderLock) lock = folder_lock(workspace_folder(workspace), PATIENCE_MS, error);
    if (!lock)
        return NULL;
    if (is_taken(path)) {
        input_error(error, "there is a variant named '%s' already", name);
        return NULL;
    }
    return file_replace(path, source, -1, error) ? g_steal_pointer(&path) : NULL;
}

GStrv labfile_variants(const Workspace *workspace, const char *lab_id)
{
    g_autofree char *folder = g_build_filename(workspace_folder(workspace), "labs", NULL);
    g_autofree char *prefix = g_strconcat(lab_id, ".", NULL);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    GPtrArray *names = g_ptr_array_new();
    for (const char *file; dir && (file = g_dir_read_name(dir));) {
        const char *rest = g_str_has_prefix(file, prefix) ? file + strlen(prefix) : "";
        if (strlen(rest) > strlen(".cu") && g_str_has_suffix(rest, ".cu"))
            g_ptr_array_add(names, g_strndup(rest, strlen(rest) - strlen(".cu")));
    }
    list_sort(names);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}

static char *unused_backup_path(const Workspace *workspace, const char *lab_id)
{
    for (guint n = 1;; n++) {
        g_autofree char *path =
            g_strdup_printf("%s/labs/backups/%s.%u.cu", workspace_folder(workspace), lab_id, n);
        if (!is_taken(path))
            return g_steal_pointer(&path);
    }
}

gboolean labfile_reset(const Workspace *workspace, const char *lab_id, const char *source,
                       char **backup, GError **error)
{
    *backup = NULL;
    g_autofree char *path = labfile_path(workspace, lab_id, NULL);
    g_autoptr(FolderLock) lock = folder_lock(workspace_folder(workspace), PATIENCE_MS, error);
    if (!lock)
        return FALSE;
    if (is_taken(path)) {
        gsize length = 0;
        g_autofree char *present = file_read(path, MAX_BACKUP_BYTES, &length, error);
        if (!present)
            return FALSE;
        if (length == strlen(source) && g_str_equal(present, source))
            return TRUE;
        g_autofree char *copy = unused_backup_path(workspace, lab_id);
        if (!file_replace(copy, present, (gssize)length, error))
            return FALSE;
        *backup = g_steal_pointer(&copy);
    }
    return file_replace(path, source, -1, error);
}
