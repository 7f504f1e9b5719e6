/* What `grade` and `merge` print when they are done. */
#pragma once

#include "cli/cli.h"
#include "grader/class/output/outdir.h"

void finished_print(const Finished *finished, gboolean as_json);
