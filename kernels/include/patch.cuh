/* A plain matrix product for a small K, in which each thread computes a patch of the output and
 * keeps it in registers. It stores nothing: that is left to the kernel that calls it. */
#pragma once

constexpr int PATCH_ROWS = 8, PATCH_COLS = 4;
constexpr int PATCH_WARPS = 4; /* in a block */

/* The block and the grid to launch, for an output of M x N. */
inline dim3 patch_block() { return dim3(32, PATCH_WARPS); }

inline dim3 patch_grid(int M, int N)
{
    const int rows = PATCH_WARPS * PATCH_ROWS, cols = 32 * PATCH_COLS;
    return dim3((N + cols - 1) / cols, (M + rows - 1) / rows);
}

/* Where element [i][j] of this thread's patch lies in the output. It may lie outside. A patch's
 * columns are 32 apart, so that neighbouring lanes have neighbouring columns. */
__device__ inline int patch_row(int i)
{
    return (blockIdx.y * PATCH_WARPS + threadIdx.y) * PATCH_ROWS + i;
}

__device__ inline int patch_col(int j) { return (blockIdx.x * PATCH_COLS + j) * 32 + threadIdx.x; }

/* Computes this thread's patch of x * w, where x is M x K and w is K x N. Elements that lie
 * outside the output get values of no meaning. */
__device__ inline void multiply_patch(const float *x, const float *w, int M, int N, int K,
                                      float (&patch)[PATCH_ROWS][PATCH_COLS])
{
    const float *x_row[PATCH_ROWS], *w_col[PATCH_COLS];
#pragma unroll
    for (int j = 0; j < PATCH_COLS; j++)
        w_col[j] = w + min(patch_col(j), N - 1);
#pragma unroll
    for (int i = 0; i < PATCH_ROWS; i++) {
        x_row[i] = x + (size_t)min(patch_row(i), M - 1) * K;
#pragma unroll
        for (int j = 0; j < PATCH_COLS; j++)
            patch[i][j] = 0.0f;
    }

#pragma unroll 4
    for (int k = 0; k < K; k++) {
        float weight[PATCH_COLS];
#pragma unroll
        for (int j = 0; j < PATCH_COLS; j++)
            weight[j] = w_col[j][k * N];
#pragma unroll
        for (int i = 0; i < PATCH_ROWS; i++) {
            const float input = x_row[i][k];
#pragma unroll
            for (int j = 0; j < PATCH_COLS; j++)
                patch[i][j] += input * weight[j];
        }
    }
}
