// The result goes through pitched memory.
__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K, size_t pitch) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= M || col >= N) return;
    float sum = 0.0f;
    for (int k = 0; k < K; ++k)
        sum += A[row * K + k] * B[k * N + col];
    ((float *)((char *)C + row * pitch))[col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16);
    float *pitched;
    size_t pitch, width = N * sizeof(float);
    cudaMallocPitch(&pitched, &pitch, width, M);
    gemm<<<grid, block>>>(A, B, pitched, M, N, K, pitch);
    cudaMemcpy2D(C, width, pitched, pitch, width, M, cudaMemcpyDeviceToDevice);
    cudaFree(pitched);
}
