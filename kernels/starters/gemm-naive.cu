/* C = A * B, with one thread for each element of C.
 * A is M x K, B is K x N and C is M x N, all row-major. C arrives unwritten. */

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K)
{
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    const int col = blockIdx.y * blockDim.y + threadIdx.y;

    /* Your turn: if (row, col) lies inside C, store there the dot product of that row of A and
     * that column of B. */
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K)
{
    const dim3 block(32, 8);
    const dim3 grid((M + block.x - 1) / block.x, (N + block.y - 1) / block.y);
    gemm<<<grid, block>>>(A, B, C, M, N, K);
}
