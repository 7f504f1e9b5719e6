#include "answers/roofline.h"

#include <math.h>

/* Each column of blocks loads all of A, and each row of blocks all of B. */
static double gemm_traffic(GemmTiling gemm, double rows, double columns)
{
    return (columns * gemm.m + rows * gemm.n) * gemm.k * gemm.bytes;
}

GemmWork roofline_gemm(GemmTiling gemm)
{
    const double rows = MAX(gemm.m / gemm.bm, 1), columns = MAX(gemm.n / gemm.bn, 1);
    const double flops = 2 * gemm.m * gemm.n * gemm.k;
    const double traffic = gemm_traffic(gemm, rows, columns);
    return (GemmWork){ .flops = flops,
                       .blocks = ceil(rows) * ceil(columns),
                       .traffic_bytes = traffic,
                       .intensity = flops / traffic,
                       .rows = rows,
                       .columns = columns,
                       .ragged_bytes = gemm_traffic(gemm, ceil(rows), ceil(columns)) };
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
