/* Files in memory, to change and then write as a folder. */
#pragma once

#include "base/json.h"

/* GBytes by path from the folder. */
typedef GHashTable FileSet;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileSet, g_hash_table_unref)

FileSet *file_set_new(void);

/* Reads the files at `paths` under `folder`, each of at most `limit` bytes. */
FileSet *file_set_read(const char *folder, const GPtrArray *paths, gsize limit, GError **error);

void file_set_put_text(FileSet *files, const char *path, const char *text);
void file_set_put_json(FileSet *files, const char *path, const cJSON *json);

/* Parses a file that the set holds. The caller owns the result. */
cJSON *file_set_json(FileSet *files, const char *path, GError **error);

/* Refuses a `folder` that holds anything but hidden files. The files at its top level are written
 * last, so that one which describes the rest appears only when they are there. */
gboolean file_set_write(FileSet *files, const char *folder, GError **error);

/* The same, and also brings a folder that this wrote before up to date. The hidden file `manifest`
 * says what was written. Files that are no longer in the set go, and others' files stay. One that
 * someone has edited is first renamed NAME.edited-HASH. Gives a line on each of those, which the
 * caller owns. */
GPtrArray *file_set_update(FileSet *files, const char *folder, const char *manifest,
                           GError **error);
