/* The learner's kernels in a workspace. Nothing here ever replaces a learner's file.
 *
 *   labs/<lab id>.cu                  the one that is submitted
 *   labs/<lab id>.<name>.cu           a named variant, to compare with; never submitted
 *   labs/backups/<lab id>.<n>.cu      what a reset put aside
 *
 * Every path returned is the caller's to free. */
#pragma once

#include "workspace/workspace.h"

/* Where a lab's file is or would be. `variant` is NULL for the lab's own file. */
char *labfile_path(const Workspace *workspace, const char *lab_id, const char *variant);

/* The path of the lab's own file, first created with the text `starter` if it does not exist. */
char *labfile_ensure(const Workspace *workspace, const char *lab_id, const char *starter,
                     GError **error);

/* Creates a named variant with the text `source`, and gives its path. Refuses a name that is
 * taken, or is not 1 to 40 letters, digits, '-' and '_'. */
char *labfile_add_variant(const Workspace *workspace, const char *lab_id, const char *name,
                          const char *source, GError **error);

/* The names of a lab's variants, sorted; empty rather than NULL. */
GStrv labfile_variants(const Workspace *workspace, const char *lab_id);

/* Puts `source` (the starter, or a variant to hand in) in the lab's own file, after backing up
 * what was there. `*backup` gets the backup's path, or NULL if there was nothing to lose. */
gboolean labfile_reset(const Workspace *workspace, const char *lab_id, const char *source,
                       char **backup, GError **error);
