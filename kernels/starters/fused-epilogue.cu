/* One layer of a neural network: y = silu(x * w + bias), where silu(z) = z / (1 + exp(-z)).
 * x is M x K, w is K x N and y is M x N, all row-major. bias has one value for each column of y.
 *
 * This version is right, but it stores y three times and reads it back twice.
 *
 * patch.cuh supplies the product. multiply_patch gives each thread PATCH_ROWS x PATCH_COLS
 * elements of x * w, and element [i][j] belongs at row patch_row(i) and column patch_col(j),
 * which may lie outside y. */

#include "patch.cuh"

__global__ void multiply(const float *x, const float *w, float *y, int M, int N, int K)
{
    float patch[PATCH_ROWS][PATCH_COLS];
    multiply_patch(x, w, M, N, K, patch);
#pragma unroll
    for (int i = 0; i < PATCH_ROWS; i++)
#pragma unroll
        for (int j = 0; j < PATCH_COLS; j++)
            if (patch_row(i) < M && patch_col(j) < N)
                y[(size_t)patch_row(i) * N + patch_col(j)] = patch[i][j];
}

__global__ void add_bias(float *y, const float *bias, int count, int N)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        y[i] += bias[i % N];
}

__global__ void activate(float *y, int count)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) {
        const float z = y[i];
        y[i] = __fdividef(z, 1.0f + __expf(-z));
    }
}

extern "C" void solve(const float *x, const float *w, const float *bias, float *y, int M, int N,
                      int K)
{
    const int count = M * N, blocks = (count + 255) / 256;
    multiply<<<patch_grid(M, N), patch_block()>>>(x, w, y, M, N, K);
    add_bias<<<blocks, 256>>>(y, bias, count, N);
    activate<<<blocks, 256>>>(y, count);
}
