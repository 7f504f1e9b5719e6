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
    double rows, columns; /* of blocks; the last of each may be a fraction */
    double ragged_bytes; /* the traffic if each edge tile reads a whole strip of the other matrix */
} GemmWork;

/* A multiply-add is 2 FLOPs; no cache; loads only. An edge tile counts as a share of a tile, so
 * the intensity is the tile's own at any larger size. */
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
