// Rows of A are read four floats at a time when they are aligned.
__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= M || col >= N) return;
    const float *a = A + row * K, *b = B + col;
    float sum = 0.0f;
    int k = 0;
    if (reinterpret_cast<size_t>(a) % sizeof(float4) == 0) {
        for (; k + 4 <= K; k += 4) {
            float4 four = *reinterpret_cast<const float4 *>(a + k);
            sum += four.x * b[k * N] + four.y * b[(k + 1) * N];
            sum += four.z * b[(k + 2) * N] + four.w * b[(k + 3) * N];
        }
    }
    for (; k < K; ++k) sum += a[k] * b[k * N];
    C[row * N + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16);
    gemm<<<grid, block>>>(A, B, C, M, N, K);
}
