/* Rung 5: each thread keeps a small tile of C in registers.
 * Before:  one output per thread capped the tile at 32 x 32, and so the intensity at 8.
 * Now:     a thread owns TM x TN outputs, so 256 threads cover BM x BN = 128 x 128. At each k it
 *          reads TM + TN floats from shared memory and makes TM * TN multiply-adds of them.
 * Predict: BM * BN / (2 * (BM + BN)) = 32 FLOP per byte, whatever BK is.
 * Needs:   row-major floats; any M, N, K.
 * Next:    loads move 4 bytes per lane, and the lanes' reads of b_tile meet in the same banks. */

#ifndef BM
#define BM 128 /* rows of C per block */
#endif
#ifndef BN
#define BN 128 /* columns of C per block */
#endif
#ifndef BK
#define BK 16 /* steps of k per tile */
#endif
#ifndef TM
#define TM 8 /* rows of C per thread */
#endif
#ifndef TN
#define TN 8 /* columns of C per thread */
#endif

constexpr int THREADS = (BM / TM) * (BN / TN);
static_assert(BM % TM == 0 && BN % TN == 0, "threads' tiles must fill the block's tile");
static_assert(BM * BK % THREADS == 0 && BK * BN % THREADS == 0, "threads must load equal shares");

__global__ void __launch_bounds__(THREADS, 2)
    gemm(const float *A, const float *B, float *C, int M, int N, int K)
{
    __shared__ float a_tile[BM][BK];
    __shared__ float b_tile[BK][BN];

    const int row0 = blockIdx.y * BM, col0 = blockIdx.x * BN;
    const int my_row = threadIdx.x / (BN / TN) * TM;
    const int my_col = threadIdx.x % (BN / TN) * TN;

    /* An array stays in registers only if every index is a constant: hence the unrolling. */
    float sum[TM][TN] = {};
    for (int k0 = 0; k0 < K; k0 += BK) {
        /* What a thread loads has nothing to do with what it computes. */
#pragma unroll
        for (int i = 0; i < BM * BK; i += THREADS) {
            const int r = (i + threadIdx.x) / BK, k = (i + threadIdx.x) % BK;
            a_tile[r][k] = row0 + r < M && k0 + k < K ? A[(row0 + r) * K + k0 + k] : 0.0f;
        }
#pragma unroll
        for (int i = 0; i < BK * BN; i += THREADS) {
            const int k = (i + threadIdx.x) / BN, c = (i + threadIdx.x) % BN;
            b_tile[k][c] = k0 + k < K && col0 + c < N ? B[(k0 + k) * N + col0 + c] : 0.0f;
        }
        __syncthreads(); /* nobody reads a tile before all of it is written */

#pragma unroll
        for (int k = 0; k < BK; k++) {
            float a[TM], b[TN];
#pragma unroll
            for (int i = 0; i < TM; i++)
                a[i] = a_tile[my_row + i][k];
#pragma unroll
            for (int j = 0; j < TN; j++)
                b[j] = b_tile[k][my_col + j];
#pragma unroll
            for (int i = 0; i < TM; i++)
#pragma unroll
                for (int j = 0; j < TN; j++)
                    sum[i][j] += a[i] * b[j];
        }
        __syncthreads(); /* nobody overwrites a tile that another thread still reads */
    }

#pragma unroll
    for (int i = 0; i < TM; i++)
#pragma unroll
        for (int j = 0; j < TN; j++) {
            const int row = row0 + my_row + i, col = col0 + my_col + j;
            if (row < M && col < N)
                C[row * N + col] = sum[i][j];
        }
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K)
{
    const dim3 grid((N + BN - 1) / BN, (M + BM - 1) / BM);
    gemm<<<grid, THREADS>>>(A, B, C, M, N, K);
}
