/* What the wrong elements of an output have in common. */
#pragma once

#include "grader/lab/problem/compare.h"

typedef enum { CELL_RIGHT, CELL_WRONG, CELL_UNWRITTEN } MapCell;

typedef struct {
    const Expected *expected;
    const char *name;
    uint64_t rows, columns, count;
    bool is_matrix;
    const void *got;
    uint8_t *cells;                /* a MapCell per element */
    uint64_t n_wrong, n_unwritten; /* the first counts the second too */
    double relative, roundoff;     /* the error allowed: of the magnitude, and of the value */
    double within;                 /* and besides those, an absolute one */
} Comparison;

static inline double comparison_got(const Comparison *comparison, uint64_t index)
{
    return element_get(comparison->expected->output->parameter->type, comparison->got, index);
}

/* Whether `got` is `want` within the error allowed. NaN is not. */
bool comparison_close(const Comparison *comparison, double got, double want, double magnitude);

/* Sets the mismatch's pattern, advice and rank, and appends the likely cause to `message`. */
void pattern_explain(const Comparison *comparison, Mismatch *mismatch, GString *message);

/* A small picture of the cells with its legend. The caller frees it. */
char *pattern_map(const Comparison *comparison);
