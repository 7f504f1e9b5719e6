// verdict: wrong_result
// says: look at the arithmetic
// The bias is added after the activation.
#include "patch.cuh"

__global__ void layer(const float *x, const float *w, const float *bias, float *y, int M, int N,
                      int K)
{
    float patch[PATCH_ROWS][PATCH_COLS];
    multiply_patch(x, w, M, N, K, patch);
    for (int i = 0; i < PATCH_ROWS; i++)
        for (int j = 0; j < PATCH_COLS; j++) {
            int row = patch_row(i), col = patch_col(j);
            if (row < M && col < N) {
                float z = patch[i][j];
                y[row * N + col] = z / (1.0f + expf(-z)) + bias[col];
            }
        }
}

extern "C" void solve(const float *x, const float *w, const float *bias, float *y, int M, int N,
                      int K)
{
    layer<<<patch_grid(M, N), patch_block()>>>(x, w, bias, y, M, N, K);
}
