/* Whose each upload is: by the system's stamp, the folder's name, the overrides, or only by the id
 * that it claims. */
#pragma once

#include "grader/class/roster.h"
#include "grader/class/upload.h"

typedef struct {
    Upload *upload;
    const Person *person; /* the uploader, when known apart from the claim; else NULL */
    gboolean is_stranger; /* the system names an uploader whom its own roster lacks */
    const char *owner;    /* the id that an override gives it to, or NULL */
    gboolean is_accepted; /* an override vouches for it, whatever id it claims */
    gboolean is_set_aside;
} Ownership;

/* One Ownership for each upload, in order. `roster` may be NULL. A `use` override takes files out
 * of their uploads. Fails for an `owner` or `use` override that fits nothing. */
GArray *owners_settle(const GPtrArray *uploads, const Roster *roster, const GPtrArray *overrides,
                      GError **error);

/* Whether a folder or archive on the upload's path is named after `id`. */
gboolean upload_is_named_after(const Upload *upload, const char *id);
