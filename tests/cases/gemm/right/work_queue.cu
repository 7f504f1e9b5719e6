// A few lasting blocks draw tiles from a counter in a device variable.
__device__ unsigned next_tile;

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ unsigned tile;
    unsigned across = (N + 15) / 16, count = across * ((M + 15) / 16);
    while (true) {
        if (threadIdx.x == 0) tile = atomicAdd(&next_tile, 1);
        __syncthreads();
        unsigned mine = tile;
        __syncthreads();
        if (mine >= count) break;
        int row = mine / across * 16 + threadIdx.x / 16, col = mine % across * 16 + threadIdx.x % 16;
        if (row >= M || col >= N) continue;
        float sum = 0.0f;
        for (int k = 0; k < K; ++k)
            sum += A[row * K + k] * B[k * N + col];
        C[row * N + col] = sum;
    }
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    unsigned zero = 0;
    cudaMemcpyToSymbol(next_tile, &zero, sizeof zero);
    gemm<<<4, 256>>>(A, B, C, M, N, K);
}
