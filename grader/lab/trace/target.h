/* Which launch of which file to look at. `trace`, `profile` and `debug` name one in the same way.
 */
#pragma once

#include "grader/lab/build.h"
#include "grader/lab/spec/lab.h"
#include "runtime/runtime.h"

typedef struct {
    const char *source;
    const char *const *defines; /* "TILE=16", NULL-terminated; or NULL */
    /* With a lab, the file's `solve` makes the launches, and the grid, block and arguments below
     * are unused. */
    const Lab *lab;
    const Shape *shape; /* NULL leaves the choice to the command */
    const char *kernel; /* NULL if the file has just one */
    Dim3 grid, block;
    uint32_t dynamic_shared;
    /* One per parameter, NULL-terminated: a number, or a buffer such as "float[1024]" (random),
     * "int[64]=0", "float[64]=index" or "int[4]=3,1,4,1". A struct is "{float[64];8;0.5}", and
     * "n=100" gives one by name. */
    const char *const *arguments;
    const gint *cancel; /* set it from another thread to stop; or NULL */
} LaunchTarget;

/* Reads "8", "16,16" or "16x16x2". */
gboolean target_parse_dim3(const char *text, Dim3 *dim, GError **error);

/* The target's text with the files that its lab supplies, unless it is that lab's reference, which
 * is complete already. The caller frees it. */
char *target_complete_source(const LaunchTarget *target, const char *text);

/* Starts to compile the file with the target's defines, and with its kernel if that is a template.
 * `options` gives the rest. Fails for a define that cannot be applied. */
gboolean target_start_build(const LaunchTarget *target, CompileOptions options, Build *build,
                            GError **error);

/* The target's kernel in a build that has a program; or NULL, with an input error that says which
 * kernels the file has. */
const SimtFunction *target_find_kernel(const LaunchTarget *target, const Build *build,
                                       GError **error);

/* The same for the `solve` of a target with a lab. If it does not suit the lab, the result is NULL
 * with a finding and no error. */
const SimtFunction *target_find_solve(const LaunchTarget *target, const Build *build,
                                      GPtrArray *findings, GError **error);

/* The next to largest of a lab's small shapes: enough to have edges, and quick to step through. */
const Shape *target_usual_shape(const Lab *lab);

/* Makes the launch of a target without a lab, on a new runtime. Arguments that do not suit the
 * kernel are an input error. */
Runtime *target_run_kernel(const LaunchTarget *target, SimtProgram *program,
                           const SimtFunction *kernel, const SimtOptions *options, GError **error);
