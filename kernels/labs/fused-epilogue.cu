/* The bias and the activation are applied to each sum while it is still in a register.
 * Before:  three kernels stored y three times and read it twice: 20 bytes for each element.
 * Now:     the product's epilogue, the code between its last multiply-add and its store, does the
 *          work of the other two kernels.
 * Predict: 4 bytes of y moved for each element, in one launch.
 * Needs:   row-major floats; any M, N, K. */

#include "patch.cuh"

__device__ float silu(float z) { return __fdividef(z, 1.0f + __expf(-z)); }

__global__ void layer(const float *x, const float *w, const float *bias, float *y, int M, int N,
                      int K)
{
    float patch[PATCH_ROWS][PATCH_COLS];
    multiply_patch(x, w, M, N, K, patch);

    /* A column's bias is loaded once, and serves all the rows of the patch. */
    float col_bias[PATCH_COLS];
#pragma unroll
    for (int j = 0; j < PATCH_COLS; j++)
        col_bias[j] = patch_col(j) < N ? bias[patch_col(j)] : 0.0f;

#pragma unroll
    for (int i = 0; i < PATCH_ROWS; i++)
#pragma unroll
        for (int j = 0; j < PATCH_COLS; j++) {
            const float result = silu(patch[i][j] + col_bias[j]);
            if (patch_row(i) < M && patch_col(j) < N)
                y[(size_t)patch_row(i) * N + patch_col(j)] = result;
        }
}

extern "C" void solve(const float *x, const float *w, const float *bias, float *y, int M, int N,
                      int K)
{
    layer<<<patch_grid(M, N), patch_block()>>>(x, w, bias, y, M, N, K);
}
