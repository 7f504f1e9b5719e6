/* Keeps the class's files in one nameless temporary file, so that memory does not grow with them.
 */
#pragma once

#include <glib.h>

typedef struct Spool Spool;

typedef struct {
    goffset offset;
    gsize length;
    guint64 hash; /* to tell whether the bytes have changed between runs */
} Blob;

Spool *spool_new(GError **error);
void spool_free(Spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spool, spool_free)

/* Any thread may call these. A failure to write is kept for spool_check. */
Blob spool_put(Spool *spool, const char *data, gsize length);
gboolean spool_check(const Spool *spool, GError **error);

/* A NUL-terminated copy. A failure to read is kept for spool_check too. */
char *spool_get(Spool *spool, Blob blob);
