/* One writer at a time in a folder. The system drops a lock when its holder dies. */
#pragma once

#include <glib.h>

typedef struct FolderLock FolderLock;

/* Creates `folder`, for its owner alone, and locks the file .lock in it. Gives up after
 * `patience_ms`. */
FolderLock *folder_lock(const char *folder, guint patience_ms, GError **error);
void folder_unlock(FolderLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FolderLock, folder_unlock)
