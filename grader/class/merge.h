/* Joins the shards of a grading run. */
#pragma once

#include "grader/class/outdir.h"

/* Writes to `out` what a single run would have. Fails, writing no marks, unless `folders`
 * (NULL-terminated) holds every shard of one run exactly once, finished and by the same versions.
 */
Finished *merge_shards(const char *const *folders, const char *out, GError **error);
