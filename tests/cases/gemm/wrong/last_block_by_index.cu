// expect: race
// The block with the last index need not finish last.
constexpr int SLICES = 3;

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K,
                     float *partial, unsigned *finished) {
    __shared__ bool is_last;
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    bool inside = row < M && col < N;
    if (inside) {
        float sum = 0.0f;
        for (int k = blockIdx.z; k < K; k += SLICES)
            sum += A[row * K + k] * B[k * N + col];
        partial[(blockIdx.z * M + row) * N + col] = sum;
    }
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0 && threadIdx.y == 0) {
        is_last = blockIdx.z == SLICES - 1;
        __threadfence();
    }
    __syncthreads();
    if (is_last && inside) {
        float sum = 0.0f;
        for (int z = 0; z < SLICES; ++z)
            sum += ((volatile float *)partial)[(z * M + row) * N + col];
        C[row * N + col] = sum;
    }
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16, SLICES);
    float *partial;
    unsigned *finished;
    cudaMalloc(&partial, sizeof(float) * SLICES * M * N);
    cudaMalloc(&finished, sizeof(unsigned) * grid.x * grid.y);
    cudaMemset(finished, 0, sizeof(unsigned) * grid.x * grid.y);
    gemm<<<grid, block>>>(A, B, C, M, N, K, partial, finished);
    cudaFree(partial);
    cudaFree(finished);
}
