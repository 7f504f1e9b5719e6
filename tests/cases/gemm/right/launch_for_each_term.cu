// One launch adds each outer product.
__global__ void add_outer(const float *A, const float *B, float *C, int M, int N, int K, int k) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= M || col >= N) return;
    C[row * N + col] = (k ? C[row * N + col] : 0.0f) + A[row * K + k] * B[k * N + col];
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16);
    for (int k = 0; k < K; ++k)
        add_outer<<<grid, block>>>(A, B, C, M, N, K, k);
}
