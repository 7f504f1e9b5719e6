/* The softmax of each row of x: y[r][c] = exp(x[r][c] - m) / s, where m is the row's maximum and
 * s is the row's sum of exp(x[r][c] - m). Both matrices are rows x cols and row-major. The values
 * are finite, but may be far from zero, and a row may have any length from 1 up.
 *
 * This version is right, but its three kernels each read the whole of x. */

#include <cfloat>

constexpr int WARPS = 8; /* in a block; each warp takes one row */
constexpr unsigned ALL_LANES = 0xffffffff;

__global__ void find_maxima(const float *x, float *maxima, int rows, int cols)
{
    const size_t row = blockIdx.x * WARPS + threadIdx.y;
    if (row >= rows)
        return;
    float m = -FLT_MAX;
    for (int c = threadIdx.x; c < cols; c += 32)
        m = fmaxf(m, x[row * cols + c]);
    for (int distance = 16; distance > 0; distance /= 2)
        m = fmaxf(m, __shfl_xor_sync(ALL_LANES, m, distance));
    if (threadIdx.x == 0)
        maxima[row] = m;
}

__global__ void find_sums(const float *x, const float *maxima, float *sums, int rows, int cols)
{
    const size_t row = blockIdx.x * WARPS + threadIdx.y;
    if (row >= rows)
        return;
    const float m = maxima[row];
    float s = 0.0f;
    for (int c = threadIdx.x; c < cols; c += 32)
        s += __expf(x[row * cols + c] - m);
    for (int distance = 16; distance > 0; distance /= 2)
        s += __shfl_xor_sync(ALL_LANES, s, distance);
    if (threadIdx.x == 0)
        sums[row] = s;
}

__global__ void normalise(const float *__restrict__ x, const float *maxima, const float *sums,
                          float *__restrict__ y, int rows, int cols)
{
    const size_t row = blockIdx.x * WARPS + threadIdx.y;
    if (row >= rows)
        return;
    const float m = maxima[row], scale = 1.0f / sums[row];
    for (int c = threadIdx.x; c < cols; c += 32)
        y[row * cols + c] = __expf(x[row * cols + c] - m) * scale;
}

extern "C" void solve(const float *x, float *y, int rows, int cols)
{
    float *maxima, *sums;
    cudaMalloc(&maxima, rows * sizeof(float));
    cudaMalloc(&sums, rows * sizeof(float));

    const dim3 block(32, WARPS);
    const int blocks = (rows + WARPS - 1) / WARPS;
    find_maxima<<<blocks, block>>>(x, maxima, rows, cols);
    find_sums<<<blocks, block>>>(x, maxima, sums, rows, cols);
    normalise<<<blocks, block>>>(x, maxima, sums, y, rows, cols);

    cudaFree(maxima);
    cudaFree(sums);
}
