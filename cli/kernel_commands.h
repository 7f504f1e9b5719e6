/* What the commands that take a CUDA file share: `run`, `trace` and `profile`. */
#pragma once

#include "cli/cli.h"
#include "grader/lab/report/report.h"
#include "grader/lab/trace/target.h"

/* The lab called `id`; for NULL, the one that the file is named after, or else the built-in gemm.
 * `course_dir` is --course, or NULL. */
Lab *run_choose_lab(const char *id, const char *path, const char *course_dir, GError **error);

/* cli_parse, also taking -DNAME=VALUE in one word as compilers do. */
gboolean run_parse(const CliUsage *usage, int argc, char **argv, CliArgs *args, GError **error);

/* Code that we cannot run is our failure, not a failing kernel. */
ExitStatus run_status(Verdict verdict);

/* A command line that names a launch, as those of `trace` and `profile` do. Start it as { 0 }. */
typedef struct {
    CliArgs args;
    LaunchTarget target; /* points into what follows */
    char *source, *kernel, *grid, *block, *lab_id, *shape_text;
    char **arguments, **defines;
    gint shared;
    Lab *lab;
    Shape shape;
} TargetCommand;

/* Reads the command line and the file. `usage` has the command's own options, which are added to
 * those that name the launch. */
gboolean target_command_parse(TargetCommand *command, CliUsage usage, int argc, char **argv,
                              GError **error);
void target_command_clear(TargetCommand *command);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TargetCommand, target_command_clear)

#define TARGET_ARGUMENTS_HELP                                                       \
    "Give one --arg for each parameter, in order or as NAME=VALUE:\n"               \
    "  1024  0.5             a number\n"                                            \
    "  'float[1024]'         a buffer of random values; 'float[32x48]' has rows\n"  \
    "  'int[64]=0'           filled with 0; or =index, =3,1,4 (repeated), =unset\n" \
    "  'float[64]+4'  A+4    a pointer 4 elements into a new buffer, or into A's\n" \
    "  '{float[64];8;0.5}'   a struct's fields\n\n"
