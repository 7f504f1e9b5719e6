/* Writes a zip. The same files always give the same bytes. */
#pragma once

#include <glib.h>

typedef struct Zip Zip;

Zip *zip_new(void);
void zip_free(Zip *zip);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Zip, zip_free)

/* `length` is -1 for a string. A failure is reported when the zip is finished. */
void zip_add(Zip *zip, const char *name, const char *data, gssize length, gboolean executable);

/* Finishes the zip and gives its bytes, which it keeps. */
const GString *zip_finish(Zip *zip, GError **error);

/* Finishes the zip and replaces `path` atomically, unless that is a file of another kind. */
gboolean zip_save(Zip *zip, const char *path, GError **error);
