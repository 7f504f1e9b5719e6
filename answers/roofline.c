#include "answers/roofline.h"

#include <math.h>

/* Each column of blocks loads all of A, and each row of blocks all of B. */
GemmWork roofline_gemm(GemmTiling gemm)
{
    const double rows = ceil(gemm.m / gemm.bm), columns = ceil(gemm.n / gemm.bn);
    const double flops = 2 * gemm.m * gemm.n * gemm.k;
    const double traffic = (columns * gemm.m + rows * gemm.n) * gemm.k * gemm.bytes;
    return (GemmWork){ flops, rows * columns, traffic, flops / traffic, rows, columns };
}

Roofline roofline_solve(double peak, double bandwidth, double flops, double bytes)
{
    Roofline result = { .ridge = peak / bandwidth, .intensity = flops / bytes };
    result.compute_bound = result.intensity >= result.ridge * (1 - 1e-12);
    result.attainable_flops = result.compute_bound ? peak : result.intensity * bandwidth;
    result.seconds = MAX(flops / peak, bytes / bandwidth);
    return result;
}

const char *roofline_bound_name(const Roofline *roofline)
{
    return roofline->compute_bound ? "compute" : "memory";
}
