/* Reads and replaces whole files, locks folders, and finds the program's own files. */
#pragma once

#include <glib.h>

/* The contents of a regular file of at most `limit` bytes, NUL-terminated. `length` may be NULL.
 * A missing file sets G_FILE_ERROR_NOENT. */
char *file_read(const char *path, gsize limit, gsize *length, GError **error);

/* The same contents, passed through text_decode. */
char *file_read_text(const char *path, gsize limit, GError **error);

/* The MD5 of a file, to notice that it has changed; NULL if it cannot be read. The caller owns the
 * result. */
char *file_checksum(const char *path);

/* Replaces `path` atomically and durably, creating its folders. `length` is -1 for a string. */
gboolean file_replace(const char *path, const char *data, gssize length, GError **error);

/* Removes the temporary files that a killed file_replace left in `folder`. file_replace does so
 * itself for the folder that it writes in. */
void folder_clear_abandoned(const char *folder);

/* Removes a cache's files that were last changed so many days ago or more; with 0, all. */
void folder_remove_old(const char *folder, guint days);

/* Assembles a file of the source tree into the program, as a string called `name`. */
#define FILE_EMBED(name, path)                                                              \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection"); \
    extern const char name[] __attribute__((visibility("hidden")));

/* The executable that workers re-execute: this one, or $WARPTUTOR_PROGRAM under the tests. */
char *program_path(void);

/* The folder of the built-in course: PREFIX/share/warptutor, or the source tree. */
char *program_data_dir(GError **error);

/* Allows one writer at a time in a folder. The system drops a lock when its holder dies. */
typedef struct FolderLock FolderLock;

/* Creates `folder`, for its owner alone, and locks the file .lock in it. Gives up after
 * `patience_ms`. */
FolderLock *folder_lock(const char *folder, guint patience_ms, GError **error);
void folder_unlock(FolderLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FolderLock, folder_unlock)
