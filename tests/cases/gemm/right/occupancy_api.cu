// The runtime is asked for a block size.
__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= M || col >= N) return;
    float sum = 0.0f;
    for (int k = 0; k < K; ++k)
        sum += A[row * K + k] * B[k * N + col];
    C[row * N + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    int blocks, threads;
    cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, gemm, 0, 0);
    cudaFuncSetCacheConfig(gemm, cudaFuncCachePreferL1);
    dim3 block(32, threads / 32), grid((N + 31) / 32, (M + block.y - 1) / block.y);
    gemm<<<grid, block>>>(A, B, C, M, N, K);
}
