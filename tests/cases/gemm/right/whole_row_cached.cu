// A block keeps its row of A in a fixed array, with a way out for long rows.
__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ float cached[128];
    int row = blockIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
    bool fits = K <= 128;
    for (int k = threadIdx.x; fits && k < K; k += blockDim.x) cached[k] = A[row * K + k];
    __syncthreads();
    const float *a = fits ? cached : A + row * K;
    if (col >= N) return;
    float sum = 0.0f;
    for (int k = 0; k < K; ++k) sum += a[k] * B[k * N + col];
    C[row * N + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    gemm<<<dim3((N + 63) / 64, M), 64>>>(A, B, C, M, N, K);
}
