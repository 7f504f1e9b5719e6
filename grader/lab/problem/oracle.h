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
    uint64_t n_ignored;           /* elements at the end, past the output's valid length */

    /* What the output's checker made of the values last given to oracle_consider. */
    bool *is_accepted; /* for each element of the parameter's own type; NULL if it has not said */
    char *remark;
} Expected;

/* Makes room for the values, and fills them in if the lab has a built-in reference. */
Expected *expected_new(const Problem *problem, const ProblemArgument *output);
void expected_free(Expected *expected);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Expected, expected_free)

/* Runs the reference kernel, and points `got[i]` at the bytes of each parameter i that is an
 * output. They must last until the next call. */
typedef gboolean (*ReferenceRun)(const Problem *problem, const void *got[LAB_MAX_PARAMETERS],
                                 void *data, GError **error);

/* An array that owns an Expected for each output. `run` is not called for a lab with a built-in
 * reference. */
GPtrArray *oracle_outputs(const Problem *problem, ReferenceRun run, void *data, GError **error);

/* The same in two steps. The first runs a reference kernel only once, and may allow less error than
 * the lab does. Most right outputs are within even that, and then the second is not needed. */
GPtrArray *oracle_strict_outputs(const Problem *problem, ReferenceRun run, void *data,
                                 GError **error);
void oracle_allow_cancelling(GPtrArray *outputs, ReferenceRun run, void *data);

/* Some outputs are right in more than one way, so call this before comparing any. `got[i]` has the
 * bytes of each parameter i that is an output. The right values of an unordered output move to
 * where `got` has them, and checkers are asked. */
void oracle_consider(GPtrArray *outputs, const void *const got[LAB_MAX_PARAMETERS]);

/* The same for the outputs of a run, whose arguments were `addresses`. */
void oracle_consider_run(GPtrArray *outputs, const SimtRun *run, const uint64_t *addresses);

/* Whether an element's right value is the one that the reference puts at the same index. */
bool oracle_is_in_place(const LabParameter *output);
