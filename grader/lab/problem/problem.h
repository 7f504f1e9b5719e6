/* One shape of a lab with its inputs: what `solve` is called with, and what it must give.
 * The same lab, shape and seed give the same numbers on every machine. */
#pragma once

#include "grader/lab/spec/lab.h"
#include "runtime/runtime.h"

#define PROBLEM_MAX_BYTES (UINT64_C(64) << 20) /* what the interpreter is given */

typedef struct {
    const LabParameter *parameter;
    uint64_t rows, columns; /* of a buffer, in numbers: a uchar3 is three. A list has 1 row. */
    uint64_t size;          /* bytes */
    void *contents;         /* of an input; NULL otherwise */
    uint64_t random_state;  /* from which an input's contents are drawn */
    uint64_t bits;          /* of a scalar */
} ProblemArgument;

typedef struct {
    const Lab *lab; /* borrowed */
    Shape shape;
    uint32_t generator_seed;
    ProblemArgument arguments[LAB_MAX_PARAMETERS]; /* one per parameter */
} Problem;

/* Fails for a shape whose buffers take more than `max_bytes` together, or 2 GiB each. */
Problem *problem_new(const Lab *lab, const Shape *shape, uint64_t seed, uint64_t max_bytes,
                     GError **error);
Problem *problem_copy(const Problem *problem);
void problem_free(Problem *problem);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Problem, problem_free)

/* The same without the inputs' contents, so that there is nothing to free and a buffer may have any
 * size. A run of it computes them as they are needed. */
gboolean problem_lay_out(const Lab *lab, const Shape *shape, uint64_t seed, uint64_t max_bytes,
                         Problem *problem, GError **error);

/* Replaces the random inputs with small whole numbers, which are easy to work with by hand. False,
 * with nothing changed, if an input's range matters and holds too few of them. */
bool problem_use_whole_numbers(Problem *problem);

/* The nth argument that is a buffer, or NULL. */
const ProblemArgument *problem_buffer(const Problem *problem, uint32_t n);

/* Whether it is a buffer that has contents when `solve` is called. */
bool problem_is_input(const ProblemArgument *argument);

/* One element of a random input, computed afresh. */
double problem_input(const ProblemArgument *input, uint64_t index);

/* "C[70] (row 1, column 3)"; the caller frees it. */
char *problem_describe_element(const ProblemArgument *buffer, uint64_t index);

/* Calls `solve` on a new runtime that has the buffers, and returns that runtime. `values` gets each
 * argument: an address, or bits. */
Runtime *problem_run(const Problem *problem, SimtProgram *program, const SimtFunction *solve,
                     const SimtOptions *options, uint64_t values[LAB_MAX_PARAMETERS]);

/* For a lab with a built-in reference: `count` right values of its output from element `first`
 * on, computed in double, and for each the sum of its terms' magnitudes. */
void problem_expect(const Problem *problem, uint64_t first, uint64_t count, double *want,
                    double *magnitude);

/* An output is right if |got - want| <= problem_error_bound * 2^-24 * magnitude (2^-53 for a
 * double), plus the rounding of an output type narrower than float. */
double problem_error_bound(const Problem *problem);
