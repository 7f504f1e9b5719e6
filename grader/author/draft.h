/* A course's files in memory, to change and then write as a new folder. */
#pragma once

#include "course/course.h"

/* GBytes by path from the course's folder. */
typedef GHashTable Draft;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, g_hash_table_unref)

Draft *draft_new(void);
Draft *draft_of_course(const Course *course, GError **error);

void draft_put_text(Draft *draft, const char *path, const char *text);
void draft_put_json(Draft *draft, const char *path, const cJSON *json);

/* Parses a file that the draft holds. The caller owns the result. */
cJSON *draft_json(Draft *draft, const char *path, GError **error);

/* Refuses a `folder` that holds anything. course.json is written last, so a folder whose writing
 * was cut short is no course. */
gboolean draft_write(Draft *draft, const char *folder, GError **error);
