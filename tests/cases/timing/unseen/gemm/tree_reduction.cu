// Four slices of a block share K, and add up in shared memory.
__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ float partial[4][8][8];
    int x = threadIdx.x, y = threadIdx.y, z = threadIdx.z;
    int row = blockIdx.y * 8 + y, col = blockIdx.x * 8 + x;
    float sum = 0.0f;
    if (row < M && col < N)
        for (int k = z; k < K; k += blockDim.z)
            sum += A[row * K + k] * B[k * N + col];
    partial[z][y][x] = sum;
    for (int step = blockDim.z / 2; step > 0; step /= 2) {
        __syncthreads();
        if (z < step) partial[z][y][x] += partial[z + step][y][x];
    }
    if (z == 0 && row < M && col < N) C[row * N + col] = partial[0][y][x];
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    gemm<<<dim3((N + 7) / 8, (M + 7) / 8), dim3(8, 8, 4)>>>(A, B, C, M, N, K);
}
