/* The inputs of the softmax lab, its right answer, and how close a result must be. */

#include "random.cuh"

/* Four kinds of row take turns. The exponential of the first kind overflows, and that of the
 * second is zero, unless the maximum is subtracted. The third is so widely spread that only the
 * true maximum will do, and the fourth is ordinary. */
__device__ float score(size_t i, int rows, int cols, unsigned seed)
{
    const unsigned kind = ((unsigned)i / cols + cols) % 4;
    const float noise = 2.0f * random_unit(seed, i) - 1.0f;
    const float centre = kind == 0 ? 120.0f : kind == 1 ? -120.0f : 0.0f;
    return centre + (kind == 2 ? 100.0f : 4.0f) * noise;
}

/* The bound is relative, so that small outputs are checked as closely as large ones. It has room
 * for __expf and for any order of summing. An output too small for a float may be zero. */
__device__ bool is_close(size_t i, const float *expected, const float *x, float *y, int rows,
                         int cols)
{
    return fabsf(y[i] - expected[i]) <= (1e-4f + 2e-8f * cols) * expected[i] + 1e-35f;
}

/* A warp takes a row, and each lane a thirty-second of it. */
__global__ void softmax(const float *x, float *y, int cols)
{
    __shared__ float maxima[32];
    __shared__ double sums[32];
    x += (size_t)blockIdx.x * cols;
    y += (size_t)blockIdx.x * cols;

    float max = x[0];
    for (int c = threadIdx.x; c < cols; c += 32)
        max = fmaxf(max, x[c]);
    maxima[threadIdx.x] = max;
    __syncthreads(); /* nobody reads a maximum before it is written */
    for (int lane = 0; lane < 32; lane++)
        max = fmaxf(max, maxima[lane]);

    double sum = 0.0;
    for (int c = threadIdx.x; c < cols; c += 32)
        sum += expf(x[c] - max);
    sums[threadIdx.x] = sum;
    __syncthreads(); /* nobody reads a sum before it is written */
    sum = 0.0;
    for (int lane = 0; lane < 32; lane++)
        sum += sums[lane];

    for (int c = threadIdx.x; c < cols; c += 32)
        y[c] = expf(x[c] - max) / (float)sum;
}

extern "C" void solve(const float *x, float *y, int rows, int cols)
{
    softmax<<<rows, 32>>>(x, y, cols);
}
