/* The built-in references, in double precision. Each takes a lab's buffers in order: its inputs,
 * then one output. */
#pragma once

#include "grader/lab/problem/problem.h"
#include "simt/isa.h"

#include <stddef.h>

/* A product of elements of the inputs, each of which is named as for problem_buffer. */
typedef struct {
    uint32_t n_factors;
    struct {
        uint32_t buffer;
        uint64_t index;
    } factors[2];
} ReferenceTerm;

struct Reference {
    const char *name;
    const char *needs; /* its buffers, in words */
    uint32_t n_inputs;
    bool is_product; /* each output is a row of the first times a column of the second */
    bool (*fits)(const Problem *problem);
    uint64_t (*terms)(const Problem *problem); /* summed into each output */
    void (*expect)(const Problem *problem, uint64_t first, uint64_t count, double *want,
                   double *magnitude);
    /* The kth of the terms whose sum is an output; one without factors after the last. */
    ReferenceTerm (*term)(const Problem *problem, uint64_t cell, uint64_t k);
};

/* The error lists the names. */
const Reference *reference_find(const char *name, GError **error);

/* Whether the problem's buffers have the roles and sizes that the reference needs. */
gboolean reference_accepts(const Reference *reference, const Problem *problem, GError **error);

/* The exact values of a `long` output made from integers, for the caller to free; otherwise NULL.
 */
uint64_t *reference_longs(const Problem *problem, const ProblemArgument *output);

/* The inner loop of the reference GEMM. */
enum { PANEL_WIDTH = 32 };

/* Multiplies one row of A by a panel of B, `depth` rows of PANEL_WIDTH. Every build adds in the
 * same order, and so gives the same bits. */
typedef void PanelProduct(const double *row, const double *panel, size_t depth, double *sums,
                          double *magnitudes);
PanelProduct ISA_EACH(panel_product);
