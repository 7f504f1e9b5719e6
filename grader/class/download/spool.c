#include "grader/class/download/spool.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

struct Spool {
    int fd;
    gssize size;
    gint failure; /* an errno */
};

Spool *spool_new(GError **error)
{
    g_autofree char *path = NULL;
    const int fd = g_file_open_tmp("warptutor-XXXXXX", &path, error);
    if (fd < 0)
        return NULL;
    g_unlink(path);
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    Spool *spool = g_new0(Spool, 1);
    spool->fd = fd;
    return spool;
}

void spool_free(Spool *spool)
{
    if (spool)
        close(spool->fd);
    g_free(spool);
}

/* A word at a time: a checksum from GLib would take a twentieth of a whole run. */
static guint64 hash_of(const char *data, gsize length)
{
    guint64 hash = length;
    for (gsize i = 0; i < length; i += sizeof hash) {
        guint64 word = 0;
        memcpy(&word, data + i, MIN(sizeof word, length - i));
        hash = (hash ^ word) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 32;
    }
    return hash;
}

Blob spool_put(Spool *spool, const char *data, gsize length)
{
    const Blob blob = { g_atomic_pointer_add(&spool->size, (gssize)length), length,
                        hash_of(data, length) };
    const gssize written = pwrite(spool->fd, data, length, blob.offset);
    if (written != (gssize)length)
        g_atomic_int_set(&spool->failure, written < 0 ? errno : ENOSPC);
    return blob;
}

gboolean spool_check(const Spool *spool, GError **error)
{
    const int failure = g_atomic_int_get(&spool->failure);
    return !failure || internal_error(error, "a temporary file in %s failed: %s", g_get_tmp_dir(),
                                      g_strerror(failure));
}

char *spool_get(Spool *spool, Blob blob)
{
    char *text = g_malloc0(blob.length + 1);
    if (pread(spool->fd, text, blob.length, blob.offset) != (gssize)blob.length)
        g_atomic_int_set(&spool->failure, EIO);
    return text;
}
