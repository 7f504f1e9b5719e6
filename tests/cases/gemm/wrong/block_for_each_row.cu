// expect: bad_launch
// A row may be longer than a block can be.
__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    int row = blockIdx.x, col = threadIdx.x;
    float sum = 0.0f;
    for (int k = 0; k < K; ++k)
        sum += A[row * K + k] * B[k * N + col];
    C[row * N + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    gemm<<<M, N>>>(A, B, C, M, N, K);
}
