/* Rung 1: one thread for each element of C.
 * Before:  a CPU's triple loop.
 * Now:     the two outer loops are the grid, and each thread keeps the loop over k.
 * Predict: 33 sectors per warp in each step of k: 32 for A (a row for each lane) and 1 for B.
 * Needs:   row-major floats; any M, N, K.
 * Next:    a warp uses 4 bytes of each 32-byte sector of A that it fetches. */

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K)
{
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    const int col = blockIdx.y * blockDim.y + threadIdx.y;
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
    const dim3 grid((M + block.x - 1) / block.x, (N + block.y - 1) / block.y);
    gemm<<<grid, block>>>(A, B, C, M, N, K);
}
