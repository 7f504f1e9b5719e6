__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= M * N) return;
    int r = index / N, c = index % N;
    float value = 0.0f;
    for (int k = 0; k < K; k++) value += A[r * K + k] * B[k * N + c];
    C[index] = value;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    gemm<<<(M * N + 255) / 256, 256>>>(A, B, C, M, N, K);
}
