/* run -D NAME=a,b,c: every combination of the values, one row each. */
#pragma once

#include "cli/run/job.h"

/* An array that owns one NULL-terminated list of "NAME=VALUE" for each combination; at least one.
 */
GPtrArray *sweep_combinations(const char *const *defines, GError **error);

/* Runs and prints them all. The status is the first that is not EXIT_DONE. */
ExitStatus sweep_run(const RunJob *job, const char *source, const GPtrArray *combinations);
