/* Gradescope: the autograder zip that an instructor uploads, and what `grade` reads and writes
 * when that zip runs it on one upload. */
#pragma once

#include "grader/class/marking/score.h"

/* Writes the zip `out`, which holds this program and the instructor's whole course, and grades
 * `assignment` (NULL for the whole course). */
gboolean gradescope_build(const Course *course, const char *assignment, const char *out,
                          GError **error);

/* A roster of one, who has the ids of every user in submission_metadata.json. It is empty
 * for an instructor's test upload, which has no users. */
Roster *gradescope_roster(const char *metadata_path, GError **error);

/* Makes all of the download that one person's upload. `roster` may be NULL. */
void gradescope_take_upload(Download *download, const Roster *roster);

/* Writes results.json in `folder`. Assessed items stay hidden until the marks are published. */
gboolean gradescope_write_results(const Score *score, const Plan *plan, const char *folder,
                                  GError **error);
