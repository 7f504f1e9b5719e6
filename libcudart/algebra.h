/* The linear algebra behind cuBLAS's calls, as work for a stream. It is worked out on the host in
 * double precision and rounded once, so it is at least as accurate as cuBLAS. */
#pragma once

#include "grader/lab/spec/element.h"
#include "libcudart/process.h"

/* A matrix, or a vector as a matrix of one column. Element (r, c) is at r * row_step + c *
 * column_step, in elements. */
typedef struct {
    const char *name; /* the parameter's */
    uint64_t address;
    ElementType type;
    int64_t rows, columns, row_step, column_step;
    int64_t batch_step;
} MatrixView;

/* A number that is either known, or in device memory until the work runs. */
typedef struct {
    double value;
    uint64_t address; /* 0 if it is known */
    ElementType type;
} Factor;

typedef enum {
    ALGEBRA_PRODUCT, /* c = alpha a b + beta c */
    ALGEBRA_SUM,     /* c = alpha a + beta b */
    ALGEBRA_NORM,    /* c, one element, is the length of a */
    ALGEBRA_ABS_SUM, /* the sum of its magnitudes */
    ALGEBRA_LARGEST, /* the place, from 1, of the first of the largest magnitude */
    ALGEBRA_SMALLEST,
} AlgebraKind;

typedef struct {
    const char *name; /* the call's */
    AlgebraKind kind;
    MatrixView a, b, c;
    Factor alpha, beta;
    int64_t batches;
    bool may_use_tf32;
} Algebra;

/* A WorkFunction, whose data is an Algebra. */
CudaError algebra_run(Runtime *runtime, uint64_t stream, const void *data);
