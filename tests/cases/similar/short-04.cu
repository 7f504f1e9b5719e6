__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    int x = blockIdx.x * 32 + threadIdx.x;
    int y = blockIdx.y * 32 + threadIdx.y;
    if (x >= N || y >= M) return;
    const float *a = A + y * K, *b = B + x;
    float total = 0.0f;
    for (int k = 0; k < K; k++, b += N) total = fmaf(a[k], *b, total);
    C[y * N + x] = total;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(32, 32);
    dim3 grid((N + 32 - 1) / 32, (M + 32 - 1) / 32);
    gemm<<<grid, block>>>(A, B, C, M, N, K);
}
