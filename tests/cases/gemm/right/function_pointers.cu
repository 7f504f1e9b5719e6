// Lanes call different functions through a table.
typedef float (*Dot)(const float *, const float *, int, int);

__device__ float forwards(const float *a, const float *b, int N, int K) {
    float sum = 0.0f;
    for (int k = 0; k < K; ++k) sum += a[k] * b[k * N];
    return sum;
}

__device__ float backwards(const float *a, const float *b, int N, int K) {
    float sum = 0.0f;
    for (int k = K - 1; k >= 0; --k) sum += a[k] * b[k * N];
    return sum;
}

__device__ Dot dots[2] = {forwards, backwards};

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < M && col < N) C[row * N + col] = dots[col % 2](A + row * K, B + col, N, K);
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16);
    gemm<<<grid, block>>>(A, B, C, M, N, K);
}
