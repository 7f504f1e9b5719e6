/* Writes a zip. The same files always give the same bytes. */
#pragma once

#include <glib.h>

typedef struct Zip Zip;

Zip *zip_new(void);
void zip_free(Zip *zip);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Zip, zip_free)

/* `length` is -1 for a string. A failure is reported by zip_save. */
void zip_add(Zip *zip, const char *name, const char *data, gssize length, gboolean executable);

/* Finishes the zip and replaces `path` atomically, unless that is a file of another kind. */
gboolean zip_save(Zip *zip, const char *path, GError **error);
