#define BM 128
#define BN 128
#define BK 8
#define TM 8
#define TN 8
__global__ void sgemm2d(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ float As[BM * BK];
    __shared__ float Bs[BK * BN];
    const int threadCol = threadIdx.x % (BN / TN), threadRow = threadIdx.x / (BN / TN);
    const int innerRowA = threadIdx.x / BK, innerColA = threadIdx.x % BK;
    const int innerRowB = threadIdx.x / BN, innerColB = threadIdx.x % BN;
    const int strideA = 256 / BK, strideB = 256 / BN;
    float results[TM * TN] = {0.0f};
    float regM[TM], regN[TN];
    for (int bk = 0; bk < K; bk += BK) {
        for (int off = 0; off < BM; off += strideA) {
            int gr = blockIdx.y * BM + innerRowA + off, gc = bk + innerColA;
            As[(innerRowA + off) * BK + innerColA] = (gr < M && gc < K) ? A[gr * K + gc] : 0.0f;
        }
        for (int off = 0; off < BK; off += strideB) {
            int gr = bk + innerRowB + off, gc = blockIdx.x * BN + innerColB;
            Bs[(innerRowB + off) * BN + innerColB] = (gr < K && gc < N) ? B[gr * N + gc] : 0.0f;
        }
        __syncthreads();
        for (int dot = 0; dot < BK; ++dot) {
            for (int i = 0; i < TM; ++i) regM[i] = As[(threadRow * TM + i) * BK + dot];
            for (int i = 0; i < TN; ++i) regN[i] = Bs[dot * BN + threadCol * TN + i];
            for (int m = 0; m < TM; ++m)
                for (int n = 0; n < TN; ++n) results[m * TN + n] += regM[m] * regN[n];
        }
        __syncthreads();
    }
    for (int m = 0; m < TM; ++m)
        for (int n = 0; n < TN; ++n) {
            int gr = blockIdx.y * BM + threadRow * TM + m, gc = blockIdx.x * BN + threadCol * TN + n;
            if (gr < M && gc < N) C[gr * N + gc] = results[m * TN + n];
        }
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(256);
    dim3 grid((N + BM - 1) / BM, (M + BM - 1) / BM);
    sgemm2d<<<grid, block>>>(A, B, C, M, N, K);
}
