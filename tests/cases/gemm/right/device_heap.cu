// Each block takes a copy of its row of A from the device's heap.
__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ float *copy;
    int row = blockIdx.x;
    if (threadIdx.x == 0) copy = (float *)malloc(K * sizeof(float));
    __syncthreads();
    for (int k = threadIdx.x; k < K; k += blockDim.x) copy[k] = A[row * K + k];
    __syncthreads();
    for (int col = threadIdx.x; col < N; col += blockDim.x) {
        float sum = 0.0f;
        for (int k = 0; k < K; ++k) sum += copy[k] * B[k * N + col];
        C[row * N + col] = sum;
    }
    __syncthreads();
    if (threadIdx.x == 0) free(copy);
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    gemm<<<M, 64>>>(A, B, C, M, N, K);
}
