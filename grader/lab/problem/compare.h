/* Holds an output against the right one, and explains the difference. */
#pragma once

#include "grader/lab/problem/problem.h"

/* The right contents of one output. */
typedef struct {
    const Problem *problem; /* borrowed */
    const ProblemArgument *output;
    double *want, *magnitude; /* per element, as from problem_expect */
} Expected;

/* With room for the values; a lab with a built-in reference gets them too. */
Expected *expected_new(const Problem *problem, const ProblemArgument *output);
void expected_free(Expected *expected);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Expected, expected_free)

typedef struct {
    const char *pattern;
    char *message, *advice; /* where, by how much and the likely cause; what to try, or NULL */
    char *map;              /* NULL for a single element */
    int rank;               /* of several shapes' mismatches, the highest tells the most */
    bool has_unwritten;
} Mismatch;

/* Whether anything was stored at this many bytes into the output. */
typedef bool (*WasWritten)(uint64_t offset, const void *data);

/* NULL if every element of `got` is right. An element of 0xff bytes counts as never written unless
 * `was_written`, which may be NULL, says otherwise. */
Mismatch *compare_output(const Expected *expected, const void *got, WasWritten was_written,
                         const void *data);
void mismatch_free(Mismatch *mismatch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mismatch, mismatch_free)
