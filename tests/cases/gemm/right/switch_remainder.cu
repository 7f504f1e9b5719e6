// The loop is unrolled by hand, and a switch takes what is left.
__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= M || col >= N) return;
    const float *a = A + row * K, *b = B + col;
    float sum = 0.0f;
    int k = 0;
    for (; k + 4 <= K; k += 4)
        sum += a[k] * b[k * N] + a[k + 1] * b[(k + 1) * N] + a[k + 2] * b[(k + 2) * N] +
               a[k + 3] * b[(k + 3) * N];
    switch (K - k) {
    case 3: sum += a[k + 2] * b[(k + 2) * N];
    case 2: sum += a[k + 1] * b[(k + 1) * N];
    case 1: sum += a[k] * b[k * N];
    }
    C[row * N + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16);
    gemm<<<grid, block>>>(A, B, C, M, N, K);
}
