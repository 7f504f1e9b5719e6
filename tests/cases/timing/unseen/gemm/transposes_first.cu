// B is transposed into a temporary buffer by a first kernel.
__global__ void transpose(const float *in, float *out, int rows, int cols) {
    __shared__ float tile[16][17];
    int x = threadIdx.x, y = threadIdx.y, row0 = blockIdx.y * 16, col0 = blockIdx.x * 16;
    if (row0 + y < rows && col0 + x < cols) tile[y][x] = in[(row0 + y) * cols + col0 + x];
    __syncthreads();
    if (col0 + y < cols && row0 + x < rows) out[(col0 + y) * rows + row0 + x] = tile[x][y];
}

__global__ void gemm(const float *A, const float *Bt, float *C, int M, int N, int K) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= M || col >= N) return;
    float sum = 0.0f;
    for (int k = 0; k < K; ++k)
        sum += A[row * K + k] * Bt[col * K + k];
    C[row * N + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    float *Bt = nullptr;
    cudaMalloc(&Bt, K * N * sizeof(float));
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16);
    transpose<<<dim3(grid.x, (K + 15) / 16), block>>>(B, Bt, K, N);
    gemm<<<grid, block>>>(A, Bt, C, M, N, K);
    cudaFree(Bt);
}
