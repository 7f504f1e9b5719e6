__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    const int j = threadIdx.x + blockDim.x * blockIdx.x, i = threadIdx.y + blockDim.y * blockIdx.y;
    if (i < M && j < N) {
        float acc = 0;
        for (int l = 0; l < K; ++l) {
            acc += A[i * K + l] * B[l * N + j];
        }
        C[i * N + j] = acc;
    }
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(32, 32);
    dim3 grid((N + 32 - 1) / 32, (M + 32 - 1) / 32);
    gemm<<<grid, block>>>(A, B, C, M, N, K);
}
