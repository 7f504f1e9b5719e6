// expect: wrong_result
// The sizes are never copied, so they are zero.
struct Sizes { int M, N, K; };
__constant__ Sizes sizes;
__constant__ float signs[2] = {1.0f, -1.0f};

__global__ void gemm(const float *A, const float *B, float *C) {
    const int M = sizes.M, N = sizes.N, K = sizes.K;
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= M || col >= N) return;
    float sum = 0.0f;
    for (int k = 0; k < K; ++k)
        sum += A[row * K + k] * B[k * N + col];
    C[row * N + col] = sum * signs[col % 2] * signs[col & 1];
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    Sizes here = {M, N, K};
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16);
    gemm<<<grid, block>>>(A, B, C);
}
