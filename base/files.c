#include "base/files.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static gboolean system_error(GError **error, const char *path)
{
    const int code = errno;
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(code), "%s: %s", path,
                g_strerror(code));
    return FALSE;
}

static gboolean is_readable_size(const char *path, gsize limit, GError **error)
{
    GStatBuf info;
    if (g_stat(path, &info) != 0)
        return system_error(error, path);
    if (!S_ISREG(info.st_mode))
        return input_error(error, "%s: not a regular file", path);
    if ((gsize)info.st_size > limit)
        return input_error(error, "%s: larger than the limit of %zu KiB", path, limit / 1024);
    return TRUE;
}

char *file_read(const char *path, gsize limit, gsize *length, GError **error)
{
    char *text = NULL;
    if (is_readable_size(path, limit, error))
        g_file_get_contents(path, &text, length, error);
    return text;
}

char *file_read_text(const char *path, gsize limit, GError **error)
{
    gsize length = 0;
    g_autofree char *bytes = file_read(path, limit, &length, error);
    return bytes ? text_decode(bytes, length, NULL) : NULL;
}

char *file_checksum(const char *path)
{
    gsize length = 0;
    g_autofree char *bytes = file_read(path, G_MAXINT, &length, NULL);
    return bytes ? g_compute_checksum_for_string(G_CHECKSUM_MD5, bytes, (gssize)length) : NULL;
}

static const char TEMPORARY_PREFIX[] = ".warptutor-writing-";

/* A writer locks its temporary file, so one that can be locked has lost its writer. */
void folder_clear_abandoned(const char *folder)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (!g_str_has_prefix(name, TEMPORARY_PREFIX))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        const int fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
        if (fd < 0)
            continue;
        if (flock(fd, LOCK_EX | LOCK_NB) == 0)
            g_unlink(path);
        close(fd);
    }
}

/* Creates and locks a file whose name goes to `*path`. Another process may clear the file away
 * before it is locked, and then it is made again. */
static int open_temporary(const char *folder, char **path)
{
    for (;;) {
        *path = g_strconcat(folder, "/", TEMPORARY_PREFIX, "XXXXXX", NULL);
        const int fd = g_mkstemp_full(*path, O_RDWR | O_CLOEXEC, 0666);
        struct stat info;
        if (fd < 0 || flock(fd, LOCK_EX) != 0 || fstat(fd, &info) != 0 || info.st_nlink > 0)
            return fd;
        close(fd);
        g_free(*path);
    }
}

static gboolean write_durably(int fd, const char *data, gsize length)
{
    while (length > 0) {
        const gssize written = write(fd, data, length);
        if (written < 0 && errno != EINTR)
            return FALSE;
        data += MAX(written, 0);
        length -= (gsize)MAX(written, 0);
    }
    return fsync(fd) == 0 || errno == EINVAL;
}

gboolean file_replace(const char *path, const char *data, gssize length, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path), *temporary = NULL;
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return system_error(error, folder);
    folder_clear_abandoned(folder);
    const int fd = open_temporary(folder, &temporary);
    if (fd < 0)
        return system_error(error, path);
    GStatBuf old;
    if (g_stat(path, &old) == 0)
        fchmod(fd, old.st_mode & 0777);
    const gboolean is_replaced =
        (write_durably(fd, data, length < 0 ? strlen(data) : (gsize)length) &&
         g_rename(temporary, path) == 0) ||
        system_error(error, path);
    if (!is_replaced)
        g_unlink(temporary);
    close(fd);
    const int folder_fd = open(folder, O_RDONLY | O_CLOEXEC);
    if (folder_fd >= 0) {
        fsync(folder_fd); /* the new name lasts only when the folder is on the disk too */
        close(folder_fd);
    }
    return is_replaced;
}

void folder_remove_old(const char *folder, guint days)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    const gint64 oldest = g_get_real_time() / G_USEC_PER_SEC - (gint64)days * 24 * 3600;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        GStatBuf status;
        if (g_stat(path, &status) == 0 && (days == 0 || status.st_mtime <= oldest))
            g_unlink(path);
    }
}

char *program_path(void)
{
    const char *chosen = g_getenv("WARPTUTOR_PROGRAM");
    return chosen ? g_strdup(chosen) : g_file_read_link("/proc/self/exe", NULL);
}

char *program_data_dir(GError **error)
{
    static const char *const places[] = { "../share/warptutor", "..", "../.." };
    g_autofree char *program = program_path();
    g_autofree char *bin = g_path_get_dirname(program ? program : ".");
    for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *folder = g_canonicalize_filename(places[i], bin);
        g_autofree char *course = g_build_filename(folder, "course.json", NULL);
        if (g_file_test(course, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&folder);
    }
    internal_error(error, "the built-in course is not in %s/%s; install warptutor again", bin,
                   places[0]);
    return NULL;
}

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
