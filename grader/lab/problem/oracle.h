/* The right outputs of a problem, from a built-in reference or from a lab's reference kernel. */
#pragma once

#include "grader/lab/problem/problem.h"

/* The right contents of one output. */
typedef struct Expected {
    const Problem *problem; /* borrowed */
    const ProblemArgument *output;
    double *want, *magnitude; /* per element, as from problem_expect */
    /* The values in the output's own type, from a reference kernel or for a `long`, which a double
     * cannot hold; otherwise NULL. */
    void *bytes;
    const struct Expected *other; /* values that are right as well, borrowed; or NULL */
} Expected;

/* Makes room for the values, and fills them in if the lab has a built-in reference. */
Expected *expected_new(const Problem *problem, const ProblemArgument *output);
void expected_free(Expected *expected);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Expected, expected_free)

/* Runs the reference kernel, and points `got[i]` at the bytes of each parameter i that is an
 * output. They must last until the next call. */
typedef gboolean (*ReferenceRun)(const Problem *problem, const void *got[LAB_MAX_PARAMETERS],
                                 void *data, GError **error);

/* An array that owns an Expected for each output. `seed` is the problem's. `run` is not called for
 * a lab with a built-in reference. */
GPtrArray *oracle_outputs(const Problem *problem, uint64_t seed, ReferenceRun run, void *data,
                          GError **error);
