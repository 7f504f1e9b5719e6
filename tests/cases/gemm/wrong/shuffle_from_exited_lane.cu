// expect: uninitialised_read
// Lanes past the last column leave, and their elements of A with them.
__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    int lane = threadIdx.x, col = blockIdx.x * warpSize + lane;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= M || col >= N) return;
    float sum = 0.0f;
    for (int k0 = 0; k0 < K; k0 += warpSize) {
        float held = k0 + lane < K ? A[row * K + k0 + lane] : 0.0f;
        for (int k = 0; k < warpSize && k0 + k < K; ++k) {
            float a = __shfl_sync(0xffffffff, held, k);
            if (col < N) sum += a * B[(k0 + k) * N + col];
        }
    }
    if (col < N) C[row * N + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    gemm<<<dim3((N + 31) / 32, (M + 3) / 4), dim3(32, 4)>>>(A, B, C, M, N, K);
}
