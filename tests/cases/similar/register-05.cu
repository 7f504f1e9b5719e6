constexpr int BM = 128, BN = 128, BK = 8, TM = 8, TN = 8, THREADS = (BM / TM) * (BN / TN);
__global__ void gemm_register(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ float As[BM][BK];
    __shared__ float Bs[BK][BN];
    int tid = threadIdx.y * blockDim.x + threadIdx.x;
    int rowStart = blockIdx.y * BM;
    int colStart = blockIdx.x * BN;
    float acc[TM][TN] = {0};
    for (int k0 = 0; k0 < K; k0 += BK) {
        for (int l = 0; l < BM * BK / THREADS; l++) {
            int idx = l * THREADS + tid;
            int r = idx / BK;
            int c = idx % BK;
            if (rowStart + r < M && k0 + c < K) As[r][c] = A[(rowStart + r) * K + (k0 + c)];
            else As[r][c] = 0.0f;
        }
        for (int l = 0; l < BK * BN / THREADS; l++) {
            int idx = l * THREADS + tid;
            int r = idx / BN;
            int c = idx % BN;
            if (k0 + r < K && colStart + c < N) Bs[r][c] = B[(k0 + r) * N + (colStart + c)];
            else Bs[r][c] = 0.0f;
        }
        __syncthreads();
        for (int k = 0; k < BK; k++) {
            float a[TM], b[TN];
            for (int i = 0; i < TM; i++) a[i] = As[threadIdx.y * TM + i][k];
            for (int j = 0; j < TN; j++) b[j] = Bs[k][threadIdx.x * TN + j];
            for (int i = 0; i < TM; i++)
                for (int j = 0; j < TN; j++) acc[i][j] += a[i] * b[j];
        }
        __syncthreads();
    }
    for (int i = 0; i < TM; i++) {
        for (int j = 0; j < TN; j++) {
            int row = rowStart + threadIdx.y * TM + i;
            int col = colStart + threadIdx.x * TN + j;
            if (row < M && col < N) C[row * N + col] = acc[i][j];
        }
    }
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(BN / TN, BM / TM);
    dim3 grid((N + BM - 1) / BM, (M + BM - 1) / BM);
    gemm_register<<<grid, block>>>(A, B, C, M, N, K);
}
