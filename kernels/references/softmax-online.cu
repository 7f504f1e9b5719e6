/* The inputs of the softmax lab, its right answer, and how close a result must be. */

#include <cstdio>

#include "explain.cuh"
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

/* Says what the wrong output in column `col` of a row has in common with the rest of that row. */
__device__ void explain(const float *x, const float *y, const float *expected, int col, int cols)
{
    int top = 0;
#pragma unroll 1
    for (int c = 1; c < cols; c++)
        top = x[c] > x[top] ? c : top;
    const float factor = y[top] / expected[top];
    bool is_scaled = cols > 1 && factor > 0.0f;
#pragma unroll 1
    for (int c = 0; c < cols; c++)
        is_scaled &= fabsf(y[c] - factor * expected[c]) <= 1e-4f * y[c] + 1e-30f;

    printf("It should be %.7g. ", expected[col]);
    if (!isfinite(y[col]) && x[top] > 88.0f)
        printf("The row's maximum is %g, whose exponential overflows. Subtract the maximum before "
               "every exponential.", x[top]);
    else if (!isfinite(y[col]) && x[top] < -88.0f)
        printf("The row's maximum is %g, so the sum is 0 if anything much larger is subtracted. "
               "Check that the maximum starts from -FLT_MAX, and that nothing past the end of the "
               "row counts as 0.", x[top]);
    else if (!isfinite(y[col]))
        printf("Look for a sum of 0, or for inf - inf, which two threads with no elements compute "
               "if their maxima start from -INFINITY. Start from -FLT_MAX.");
    else if (is_scaled)
        printf("The whole row is %.4g times what it should be, so the sum is wrong. Check that it "
               "has every element once, and that it is rescaled whenever its maximum changes: in "
               "the loop, and when two threads' sums are combined.", factor);
    else if (fabsf(factor - 1.0f) < 1e-4f && expected[col] < 1e-4f)
        printf("The row's largest output is right, but the small ones must be right too.");
    else if (cols > 1)
        printf("The row is not off by one common factor. Check that every thread ends with the "
               "maximum and the sum of the whole row.");
}

/* The bound is relative, so that small outputs are checked as closely as large ones. It has room
 * for __expf and for any order of summing. An output too small for a float may be zero. */
__device__ bool is_close(size_t i, const float *expected, const float *x, float *y, int rows,
                         int cols)
{
    if (fabsf(y[i] - expected[i]) <= (1e-4f + 2e-8f * cols) * expected[i] + 1e-35f)
        return true;
    if (is_explaining()) {
        const unsigned col = (unsigned)i % cols, start = (unsigned)i - col;
        explain(x + start, y + start, expected + start, col, cols);
    }
    return false;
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
