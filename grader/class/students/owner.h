/* Decides whose each upload is: from the name that a learning-management system gave it, its
 * folder's name or an override. Failing those, only the id that its answers state is left. */
#pragma once

#include "grader/class/download/download.h"
#include "grader/class/students/roster.h"

typedef struct {
    Upload *upload;
    const Person *person;  /* the uploader, if more than the stated id shows it; else NULL */
    const Team *team;      /* the group whose work it is, or NULL */
    gboolean is_unlisted;  /* the system names an uploader whom its own roster lacks */
    const char *owner;     /* the id that an override gives it to, or NULL */
    gboolean is_accepted;  /* an override accepts it, whatever id it states */
    gboolean is_set_aside; /* another of the student's uploads counts in its place */
} Ownership;

/* One Ownership for each upload, in order. `roster` may be NULL. A stray file that bears nobody's
 * name is set aside. The overrides `use` and `ignore` take files out of their uploads. Fails for an
 * `owner` or `use` override that fits nothing. */
GArray *owners_settle(const GPtrArray *uploads, const Roster *roster, const GPtrArray *overrides,
                      GError **error);

/* Canvas names a group's files after the group, with the id of one member, and its export does not
 * say who the others are. For such a download, puts that member in a group with the student whose
 * id the work states, and returns TRUE. */
gboolean owners_infer_teams(const GPtrArray *uploads, Roster *roster);

/* Whether a folder or archive on the upload's path is named after `id`. */
gboolean upload_is_named_after(const Upload *upload, const char *id);
