// The matrices are copied into padded ones, so the kernel needs no guards.
__global__ void gemm(const float *A, const float *B, float *C, int N, int K) {
    __shared__ float a[16][16], b[16][16];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;
    float sum = 0.0f;
    for (int k0 = 0; k0 < K; k0 += 16) {
        a[y][x] = A[row * K + k0 + x];
        b[y][x] = B[(k0 + y) * N + col];
        __syncthreads();
        for (int k = 0; k < 16; ++k)
            sum += a[y][k] * b[k][x];
        __syncthreads();
    }
    C[row * N + col] = sum;
}

static int padded(int n) { return (n + 15) & ~15; }

static float *padded_copy(const float *from, int rows, int cols) {
    float *to;
    size_t pitch = padded(cols) * sizeof(float), width = cols * sizeof(float);
    cudaMalloc(&to, padded(rows) * pitch);
    cudaMemset(to, 0, padded(rows) * pitch);
    cudaMemcpy2D(to, pitch, from, width, width, rows, cudaMemcpyDeviceToDevice);
    return to;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    float *a = padded_copy(A, M, K), *b = padded_copy(B, K, N), *c;
    cudaMalloc(&c, sizeof(float) * padded(M) * padded(N));
    gemm<<<dim3(padded(N) / 16, padded(M) / 16), dim3(16, 16)>>>(a, b, c, padded(N), padded(K));
    for (int row = 0; row < M; ++row)
        cudaMemcpy(C + row * N, c + row * padded(N), N * sizeof(float), cudaMemcpyDeviceToDevice);
    cudaFree(a), cudaFree(b), cudaFree(c);
}
