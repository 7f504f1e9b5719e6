/* Release by week: what course.json says once the work that is not out yet has been taken away. */
#pragma once

#include "course/course.h"

/* Removes from a copy of course.json every mention of the items that are not in `out` (a set of
 * ids), with the units, assignments and skills that are left empty. What only the instructor needs
 * goes too: the schedule, the gradebook and the folders of earlier terms. */
void release_prune_settings(Course *course, cJSON *settings, GHashTable *out);
