// Each warp has a strip of shared memory of its own, so warp barriers are enough.
__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ float strips[4][32];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    int row = blockIdx.y * 4 + warp, col = blockIdx.x * 32 + lane;
    if (row >= M) return;
    float *strip = strips[warp];
    float sum = 0.0f;
    for (int k0 = 0; k0 < K; k0 += 32) {
        if (k0 + lane < K) strip[lane] = A[row * K + k0 + lane];
        __syncwarp();
        for (int k = 0; col < N && k < min(32, K - k0); ++k)
            sum += strip[k] * B[(k0 + k) * N + col];
        __syncwarp();
    }
    if (col < N) C[row * N + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    gemm<<<dim3((N + 31) / 32, (M + 3) / 4), 128>>>(A, B, C, M, N, K);
}
