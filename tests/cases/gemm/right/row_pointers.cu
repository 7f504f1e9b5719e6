// The kernel reaches A through an uploaded table of pointers to its rows.
__global__ void gemm(const float **A, const float *B, float *C, int M, int N, int K) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= M || col >= N) return;
    float sum = 0.0f;
    for (int k = 0; k < K; ++k)
        sum += A[row][k] * B[k * N + col];
    C[row * N + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16);
    const float **rows = new const float *[M], **table;
    for (int row = 0; row < M; ++row) rows[row] = A + row * K;
    cudaMalloc(&table, M * sizeof *table);
    cudaMemcpy(table, rows, M * sizeof *table, cudaMemcpyHostToDevice);
    gemm<<<grid, block>>>(table, B, C, M, N, K);
    cudaFree(table);
    delete[] rows;
}
