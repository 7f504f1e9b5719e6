#define BIG 128
#define KK 8
__global__ void __launch_bounds__(256) outer(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ float shA[KK][BIG];
    __shared__ float shB[KK][BIG];
    int t = threadIdx.x;
    int myRow = (t >> 4) * 8, myCol = (t & 15) * 8;
    int aRow = blockIdx.y * BIG + (t >> 1), aK = (t & 1) * 4;
    int bK = t >> 5, bCol = blockIdx.x * BIG + (t & 31) * 4;
    float sum[8][8] = {{0}};
    for (int k = 0; k < K; k += KK) {
        for (int i = 0; i < 4; i++) {
            shA[aK + i][t >> 1] = aRow < M && k + aK + i < K ? A[aRow * K + k + aK + i] : 0;
            shB[bK][(t & 31) * 4 + i] = k + bK < K && bCol + i < N ? B[(k + bK) * N + bCol + i] : 0;
        }
        __syncthreads();
        for (int p = 0; p < KK; p++) {
            float fa[8], fb[8];
            for (int i = 0; i < 8; i++) {
                fa[i] = shA[p][myRow + i];
                fb[i] = shB[p][myCol + i];
            }
            for (int i = 0; i < 64; i++) sum[i / 8][i % 8] += fa[i / 8] * fb[i % 8];
        }
        __syncthreads();
    }
    for (int i = 0; i < 64; i++) {
        int r = blockIdx.y * BIG + myRow + i / 8;
        int c = blockIdx.x * BIG + myCol + i % 8;
        if (r < M && c < N) C[r * N + c] = sum[i / 8][i % 8];
    }
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(256);
    dim3 grid((N + BIG - 1) / BIG, (M + BIG - 1) / BIG);
    outer<<<grid, block>>>(A, B, C, M, N, K);
}
