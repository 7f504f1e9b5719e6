#define TILE_WIDTH 16
__global__ void matMulKernel(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ float Ads[TILE_WIDTH][TILE_WIDTH];
    __shared__ float Bds[TILE_WIDTH][TILE_WIDTH];
    int bx = blockIdx.x, by = blockIdx.y;
    int tx = threadIdx.x, ty = threadIdx.y;
    int Row = by * TILE_WIDTH + ty;
    int Col = bx * TILE_WIDTH + tx;
    float Pvalue = 0;
    for (int ph = 0; ph < (K + TILE_WIDTH - 1) / TILE_WIDTH; ++ph) {
        if (Row < M && ph * TILE_WIDTH + tx < K)
            Ads[ty][tx] = A[Row * K + ph * TILE_WIDTH + tx];
        else
            Ads[ty][tx] = 0.0f;
        if (ph * TILE_WIDTH + ty < K && Col < N)
            Bds[ty][tx] = B[(ph * TILE_WIDTH + ty) * N + Col];
        else
            Bds[ty][tx] = 0.0f;
        __syncthreads();
        for (int k = 0; k < TILE_WIDTH; ++k)
            Pvalue += Ads[ty][k] * Bds[k][tx];
        __syncthreads();
    }
    if (Row < M && Col < N) C[Row * N + Col] = Pvalue;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(TILE_WIDTH, TILE_WIDTH);
    dim3 grid((N + TILE_WIDTH - 1) / TILE_WIDTH, (M + TILE_WIDTH - 1) / TILE_WIDTH);
    matMulKernel<<<grid, block>>>(A, B, C, M, N, K);
}
