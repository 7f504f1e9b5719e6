// A GEMM with a tile of C for each thread. The first two ways keep that tile in registers.
#ifndef WAY
#define WAY 1
#endif
constexpr int BM = WAY == 1 ? 96 : 128, BN = WAY == 1 ? 96 : 64, BK = WAY == 2 ? 16 : 8;
constexpr int TM = WAY == 1 ? 6 : 8, TN = WAY == 1 ? 6 : 4, THREADS = 256;

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K)
{
    __shared__ float a[BM][BK], b[BK][BN];
    const int t = threadIdx.x, row0 = blockIdx.y * BM, col0 = blockIdx.x * BN;
    const int my_row = t / 16 * TM, my_col = t % 16 * TN;
#if WAY == 3 // the sums are in shared memory
    __shared__ float sums[THREADS][TM][TN];
    auto &sum = sums[t];
#else
    float sum[TM][TN];
#endif
    for (int i = 0; i < TM; i++)
        for (int j = 0; j < TN; j++)
            sum[i][j] = 0;
    for (int k0 = blockIdx.z * BK; k0 < K; k0 += gridDim.z * BK) {
        for (int i = t; i < BM * BK; i += THREADS)
            a[i / BK][i % BK] =
                row0 + i / BK < M && k0 + i % BK < K ? A[(row0 + i / BK) * K + k0 + i % BK] : 0;
        for (int i = t; i < BK * BN; i += THREADS)
            b[i / BN][i % BN] =
                k0 + i / BN < K && col0 + i % BN < N ? B[(k0 + i / BN) * N + col0 + i % BN] : 0;
        __syncthreads();
#if WAY == 4 // each sum goes to local memory once for each tile
#pragma unroll 1
#else
#pragma unroll
#endif
        for (int i = 0; i < TM; i++)
            for (int j = 0; j < TN; j++)
                for (int k = 0; k < BK; k++)
                    sum[i][j] += a[my_row + i][k] * b[k][my_col + j];
        __syncthreads();
    }
    for (int i = 0; i < TM; i++)
        for (int j = 0; j < TN; j++) {
            const int r = row0 + my_row + i, c = col0 + my_col + j;
            if (r < M && c < N && WAY == 2)
                atomicAdd(&C[r * N + c], sum[i][j]);
            else if (r < M && c < N)
                C[r * N + c] = sum[i][j];
        }
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K)
{
    cudaMemset(C, 0, sizeof(float) * M * N);
    const dim3 grid((N + BN - 1) / BN, (M + BM - 1) / BM, WAY == 2 ? 4 : 1);
    gemm<<<grid, THREADS>>>(A, B, C, M, N, K);
}
