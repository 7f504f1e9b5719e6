/* Gradescope: the autograder zip that an instructor uploads, and what `grade` reads and writes
 * when that zip runs it on one upload. */
#pragma once

#include "grader/class/marking/score.h"

/* Writes the zip `out`, which holds this program and the instructor's whole course, and grades
 * `assignment` (NULL for the whole course) with the rows of the files `overrides`
 * (NULL-terminated).
 */
gboolean gradescope_build(Course *course, const char *assignment, const char *const *overrides,
                          const char *out, GError **error);

/* A roster of one, who has the ids of every user in submission_metadata.json, the time of the
 * upload and any extension. It is empty for an instructor's test upload, which has no users.
 * `*due` gets Gradescope's deadline for the class, or NULL; the caller owns it. */
Roster *gradescope_roster(const char *metadata_path, char **due, GError **error);

/* Drops the overrides that are for other students, or that only a whole download has a use for. */
void gradescope_keep_own_overrides(GPtrArray *overrides, const Roster *roster);

/* Makes all of the download that one person's upload. `roster` may be NULL. */
void gradescope_take_upload(Download *download, const Roster *roster);

/* Writes results.json in `folder`. Assessed items stay hidden until the marks are published. */
gboolean gradescope_write_results(const Score *score, const Plan *plan, const char *folder,
                                  GError **error);
