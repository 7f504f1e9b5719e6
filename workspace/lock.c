#include "workspace/lock.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

struct FolderLock {
    int fd;
};

/* Polls, because a stopped holder (Ctrl-Z) would make a blocking call wait for ever. */
static int wait_for_lock(int fd, guint patience_ms)
{
    const gint64 deadline = g_get_monotonic_time() + patience_ms * G_TIME_SPAN_MILLISECOND;
    while (flock(fd, LOCK_EX | LOCK_NB) != 0) {
        if (errno == ENOSYS || errno == ENOLCK || errno == EOPNOTSUPP)
            return 0; /* some cluster file systems have no locks; writes are still atomic */
        if ((errno != EWOULDBLOCK && errno != EINTR) || g_get_monotonic_time() >= deadline)
            return errno;
        g_usleep(1000);
    }
    return 0;
}

FolderLock *folder_lock(const char *folder, guint patience_ms, GError **error)
{
    g_autofree char *path = g_build_filename(folder, ".lock", NULL);
    int fd = -1;
    if (g_mkdir_with_parents(folder, 0700) == 0)
        fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    const int code = fd < 0 ? errno : wait_for_lock(fd, patience_ms);
    if (code == 0) {
        FolderLock *lock = g_new(FolderLock, 1);
        lock->fd = fd;
        return lock;
    }
    if (fd >= 0)
        close(fd);
    input_error(error, "cannot write in %s: %s", folder,
                code == EWOULDBLOCK ? "another warptutor is using it" : g_strerror(code));
    return NULL;
}

void folder_unlock(FolderLock *lock)
{
    if (lock)
        close(lock->fd);
    g_free(lock);
}
