// A thread takes a whole row of C.
__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    for (int col = 0; row < M && col < N; ++col) {
        float sum = 0.0f;
        for (int k = 0; k < K; ++k)
            sum += A[row * K + k] * B[k * N + col];
        C[row * N + col] = sum;
    }
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    gemm<<<(M + 63) / 64, 64>>>(A, B, C, M, N, K);
}
