// Double buffering through registers, with no cp.async, and warps in strips.
constexpr int BM = 128, BN = 128, BK = 16, TM = 16, TN = 8, THREADS = 128;

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K)
{
    __shared__ float a_tile[2][BK][BM], b_tile[2][BK][BN];
    const int row0 = blockIdx.y * BM, col0 = blockIdx.x * BN, t = threadIdx.x;
    const int my_row = t / 16 * TM, my_col = t % 16 * TN;
    float sum[TM][TN] = {}, a_next[BK], b_next[BK];
    for (int k0 = -BK, now = 0; k0 < K; k0 += BK, now ^= 1) {
        for (int k = 0; k < BK; k++) {
            const int at = k0 + BK + k;
            a_next[k] = row0 + t < M && at < K ? A[(row0 + t) * K + at] : 0.0f;
            b_next[k] = at < K && col0 + t < N ? B[at * N + col0 + t] : 0.0f;
        }
#pragma unroll 1
        for (int k = 0; k0 >= 0 && k < BK; k++)
            for (int i = 0; i < TM; i++)
                for (int j = 0; j < TN; j++)
                    sum[i][j] += a_tile[now][k][my_row + i] * b_tile[now][k][my_col + j];
        for (int k = 0; k < BK; k++)
            a_tile[now ^ 1][k][t] = a_next[k], b_tile[now ^ 1][k][t] = b_next[k];
        __syncthreads();
    }
    for (int i = 0; i < TM; i++)
        for (int j = 0; j < TN; j++)
            if (row0 + my_row + i < M && col0 + my_col + j < N)
                C[(row0 + my_row + i) * N + col0 + my_col + j] = sum[i][j];
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K)
{
    gemm<<<dim3((N + BN - 1) / BN, (M + BM - 1) / BM), THREADS>>>(A, B, C, M, N, K);
}
