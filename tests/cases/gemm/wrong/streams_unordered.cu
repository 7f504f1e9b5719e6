// expect: race
// Nothing makes the second stream wait for the first.
__global__ void clear(float *C, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) C[i] = 0.0f;
}

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= M || col >= N) return;
    float sum = 0.0f;
    for (int k = 0; k < K; ++k)
        sum += A[row * K + k] * B[k * N + col];
    C[row * N + col] += sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    cudaStream_t first, second;
    cudaEvent_t cleared;
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&cleared, cudaEventDisableTiming);
    clear<<<(M * N + 255) / 256, 256, 0, first>>>(C, M * N);
    cudaEventRecord(cleared, first);
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16);
    gemm<<<grid, block, 0, second>>>(A, B, C, M, N, K);
    cudaDeviceSynchronize();
}
