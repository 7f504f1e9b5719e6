/* Rung 4: a tiled kernel that is right, and not just right on the test that was tried.
 * Before:  a test on ones at N = 1024 passed, though the loads had no guards and the tiles were
 *          overwritten while slower warps still read them.
 * Now:     every load is guarded in both directions, and there are two barriers per tile.
 * Predict: the same 4 FLOP per byte (TILE / 4), and twice as many barriers.
 * Needs:   row-major floats; any M, N, K.
 * Next:    each multiply-add still reads two floats from shared memory. */

#define TILE 16

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K)
{
    __shared__ float a_tile[TILE][TILE];
    __shared__ float b_tile[TILE][TILE];

    const int tx = threadIdx.x, ty = threadIdx.y;
    const int col = blockIdx.x * TILE + tx;
    const int row = blockIdx.y * TILE + ty;

    float sum = 0.0f;
    for (int k0 = 0; k0 < K; k0 += TILE) {
        a_tile[ty][tx] = row < M && k0 + tx < K ? A[row * K + k0 + tx] : 0.0f;
        b_tile[ty][tx] = k0 + ty < K && col < N ? B[(k0 + ty) * N + col] : 0.0f;
        __syncthreads(); /* nobody reads a tile before all of it is written */

        for (int k = 0; k < TILE; k++)
            sum += a_tile[ty][k] * b_tile[k][tx];
        __syncthreads(); /* nobody overwrites a tile that another thread still reads */
    }
    if (row < M && col < N)
        C[row * N + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K)
{
    const dim3 block(TILE, TILE);
    const dim3 grid((N + TILE - 1) / TILE, (M + TILE - 1) / TILE);
    gemm<<<grid, block>>>(A, B, C, M, N, K);
}
