// A compensated sum, with restrict pointers and read-only loads.
__global__ void gemm(const float *__restrict__ A, const float *__restrict__ B,
                     float *__restrict__ C, int M, int N, int K) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= M || col >= N) return;
    float sum = 0.0f, lost = 0.0f;
    for (size_t k = 0; k < (size_t)K; ++k) {
        float term = fmaf(__ldg(&A[(size_t)row * K + k]), __ldg(&B[k * N + col]), -lost);
        float next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    C[row * N + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16);
    gemm<<<grid, block>>>(A, B, C, M, N, K);
}
