// Loads are clamped to the matrix, and masked by a product.
__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ float a[16][16], b[16][16];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;
    float sum = 0.0f;
    for (int k0 = 0; k0 < K; k0 += 16) {
        a[y][x] = A[min(row, M - 1) * K + min(k0 + x, K - 1)] * (k0 + x < K);
        b[y][x] = B[min(k0 + y, K - 1) * N + min(col, N - 1)];
        __syncthreads();
        for (int k = 0; k < 16; ++k)
            sum += a[y][k] * b[k][x];
        __syncthreads();
    }
    if (row < M && col < N) C[row * N + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16);
    gemm<<<grid, block>>>(A, B, C, M, N, K);
}
