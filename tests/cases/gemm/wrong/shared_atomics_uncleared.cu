// expect: uninitialised_read
// Shared memory does not start as zeros.
__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ float partial[1][8][8];
    int x = threadIdx.x, y = threadIdx.y, z = threadIdx.z;
    int row = blockIdx.y * 8 + y, col = blockIdx.x * 8 + x;
    float sum = 0.0f;
    if (row < M && col < N)
        for (int k = z; k < K; k += blockDim.z)
            sum += A[row * K + k] * B[k * N + col];
    atomicAdd(&partial[0][y][x], sum);
    __syncthreads();
    if (z == 0 && row < M && col < N) C[row * N + col] = partial[0][y][x];
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    gemm<<<dim3((N + 7) / 8, (M + 7) / 8), dim3(8, 8, 4)>>>(A, B, C, M, N, K);
}
