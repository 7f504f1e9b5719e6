/* Arithmetic intensity and the roofline. */
#pragma once

#include <glib.h>

typedef struct {
    double m, n, k;
    double bm, bn; /* the outputs that share their loads; 1 and 1 for the naive kernel */
    double bytes;  /* per element */
} GemmTiling;

typedef struct {
    double flops, blocks, traffic_bytes, intensity;
    double rows, columns; /* of blocks */
} GemmWork;

/* A multiply-add is 2 FLOPs; no cache; loads only. Edge tiles load only what exists. */
GemmWork roofline_gemm(GemmTiling gemm);

typedef struct {
    double ridge, intensity; /* FLOP/B */
    double attainable_flops; /* FLOP/s */
    double seconds;          /* the least time */
    gboolean compute_bound;  /* at or above the ridge */
} Roofline;

/* `peak` in FLOP/s and `bandwidth` in bytes/s; these and `bytes` are positive. */
Roofline roofline_solve(double peak, double bandwidth, double flops, double bytes);

/* "compute" or "memory". */
const char *roofline_bound_name(const Roofline *roofline);
