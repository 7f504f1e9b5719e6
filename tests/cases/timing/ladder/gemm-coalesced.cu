/* Rung 2: neighbouring lanes take neighbouring columns.
 * Before:  lanes took different rows, scattering each load of A.
 * Now:     a warp shares one float of A and reads 32 adjacent floats of B.
 * Predict: 5 sectors per warp per k step, down from 33 (aligned rows).
 * Needs:   row-major floats; any M, N, K.
 * Next:    other warps fetch those same values again. */

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K)
{
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= M || col >= N)
        return;

    float sum = 0.0f;
    for (int k = 0; k < K; k++)
        sum += A[row * K + k] * B[k * N + col];
    C[row * N + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K)
{
    const dim3 block(32, 8);
    const dim3 grid((N + block.x - 1) / block.x, (M + block.y - 1) / block.y);
    gemm<<<grid, block>>>(A, B, C, M, N, K);
}
