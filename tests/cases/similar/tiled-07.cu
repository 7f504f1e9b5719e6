#define BLOCK 16
#define IDX(r, c, ld) ((r) * (ld) + (c))
__global__ void gemm_tiled(const float *A, const float *B, float *C, int M, int N, int K) {
    extern __shared__ float smem[];
    float *tileA = smem;
    float *tileB = smem + BLOCK * BLOCK;
    int localRow = threadIdx.y, localCol = threadIdx.x;
    int globalRow = blockIdx.y * BLOCK + localRow;
    int globalCol = blockIdx.x * BLOCK + localCol;
    int slot = IDX(localRow, localCol, BLOCK);
    float value = 0.0f;
    int steps = (K - 1) / BLOCK + 1;
    for (int s = 0; s < steps; s++) {
        tileA[slot] = 0.0f;
        tileB[slot] = 0.0f;
        int ka = s * BLOCK + localCol, kb = s * BLOCK + localRow;
        if (globalRow < M && ka < K) tileA[slot] = A[IDX(globalRow, ka, K)];
        if (globalCol < N && kb < K) tileB[slot] = B[IDX(kb, globalCol, N)];
        __syncthreads();
        for (int i = 0; i < BLOCK; i++) value += tileA[IDX(localRow, i, BLOCK)] * tileB[IDX(i, localCol, BLOCK)];
        __syncthreads();
    }
    if (globalRow < M && globalCol < N) C[IDX(globalRow, globalCol, N)] = value;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 grid((N + BLOCK - 1) / BLOCK, (M + BLOCK - 1) / BLOCK);
    gemm_tiled<<<grid, dim3(BLOCK, BLOCK), 2 * BLOCK * BLOCK * sizeof(float)>>>(A, B, C, M, N, K);
}
