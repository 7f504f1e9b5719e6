// verdict: goal_missed
// says: Move its work into the kernel that computes the product
// The bias is fused, but the activation still has a kernel of its own.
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
                float z = patch[i][j] + bias[col];
                y[row * N + col] = z;
            }
        }
}

__global__ void activate(float *y, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        y[i] = y[i] / (1.0f + expf(-y[i]));
}

extern "C" void solve(const float *x, const float *w, const float *bias, float *y, int M, int N,
                      int K)
{
    layer<<<patch_grid(M, N), patch_block()>>>(x, w, bias, y, M, N, K);
    activate<<<(M * N + 255) / 256, 256>>>(y, M * N);
}
