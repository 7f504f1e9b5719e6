/* What the commands that take a CUDA file share: `run` and `trace`. */
#pragma once

#include "cli/cli.h"
#include "grader/lab/report/report.h"
#include "grader/lab/spec/lab.h"

/* The lab called `id`; for NULL, the one that the file is named after, or else the built-in gemm.
 * `course_dir` is --course, or NULL. */
Lab *run_choose_lab(const char *id, const char *path, const char *course_dir, GError **error);

/* cli_parse, also taking -DNAME=VALUE in one word as compilers do. */
gboolean run_parse(const CliUsage *usage, int argc, char **argv, CliArgs *args, GError **error);

/* Code that we cannot run is our failure, not a failing kernel. */
ExitStatus run_status(Verdict verdict);
