/* Compares an output with the right one, and explains the difference. */
#pragma once

#include "grader/lab/problem/oracle.h"

typedef struct {
    uint64_t n_wrong; /* elements, the unwritten ones included */
    const char *pattern;
    char *message, *advice; /* where, by how much and the likely cause; what to try, or NULL */
    char *map;              /* NULL for a single element */
    int rank;               /* of several mismatches, the highest shows its cause best */
    const char *output;     /* its name, which the lab owns */
    uint64_t count, n_unwritten;
    double factor;                /* by which the values are too large, if the pattern says; or 0 */
    uint64_t first_term, n_terms; /* of the products that its sums hold, if the pattern says */
} Mismatch;

/* NULL if every element of `got` is right. `run` has `got` at `address`, and knows which elements
 * were never written. It may be NULL, and then those are the wrong ones whose bytes are 0xff. */
Mismatch *compare_output(const Expected *expected, const void *got, const SimtRun *run,
                         uint64_t address);

/* Whether each element of a run's output is wrong. The caller frees the result. */
bool *compare_each(const Expected *expected, const SimtRun *run, uint64_t address);

/* Moves the right values of an unordered output to the places where `got` has them. Those that it
 * lacks go to the places that are left, which are then the wrong ones. */
void compare_match_order(Expected *expected, const void *got);

/* Compares one element, in a lab with a built-in reference. Returns a sentence on how it is
 * wrong, which the caller frees, or NULL. */
char *compare_element(const Problem *problem, const ProblemArgument *output, uint64_t index,
                      const ElementValue *got);

void mismatch_free(Mismatch *mismatch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mismatch, mismatch_free)
