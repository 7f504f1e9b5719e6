/* Rung 6: sixteen bytes per load, and no two lanes in one bank.
 * Before:  a load moved 4 bytes per lane, and lanes 32 columns apart met in b_tile's banks.
 * Now:     loads move a float4. A's tile is stored transposed, so that a thread's values of A are
 *          adjacent too, and a thread's columns come in groups of 4, next to its neighbours'.
 * Predict: a quarter of the global load requests for the same bytes, and no bank conflicts.
 * Needs:   row-major floats; any M, N, K (16-byte global loads if N and K are multiples of 4).
 * Next:    while a block waits for its loads it computes nothing. */

#ifndef BM
#define BM 128 /* rows of C per block */
#endif
#ifndef BN
#define BN 64 /* columns of C per block */
#endif
#ifndef BK
#define BK 16 /* steps of k per tile */
#endif

constexpr int TM = 8, TN = 8; /* rows and columns of C per thread */
constexpr int THREADS = (BM / TM) * (BN / TN);
static_assert(BK % 8 == 0 && BM % 16 == 0, "a warp loads 16 rows of A, 8 floats of each");
static_assert(BM * BK % (4 * THREADS) == 0 && BK * BN % (4 * THREADS) == 0,
              "threads must load equal shares");

/* Four floats of a row, with zeros beyond the edges. A float4 must lie at a multiple of 16 bytes,
 * so it is used only when every row starts at one. */
template <bool ALIGNED>
__device__ float4 load4(const float *matrix, int row, int col, int rows, int cols)
{
    float4 v = { 0.0f, 0.0f, 0.0f, 0.0f };
    if (row >= rows || col >= cols)
        return v;
    const float *p = &matrix[row * cols + col];
    if (ALIGNED)
        return *reinterpret_cast<const float4 *>(p);
    v.x = p[0];
    v.y = col + 1 < cols ? p[1] : 0.0f;
    v.z = col + 2 < cols ? p[2] : 0.0f;
    v.w = col + 3 < cols ? p[3] : 0.0f;
    return v;
}

/* One 16-byte read of shared memory. */
__device__ void read4(float *to, const float *from)
{
    const float4 v = *reinterpret_cast<const float4 *>(from);
    to[0] = v.x, to[1] = v.y, to[2] = v.z, to[3] = v.w;
}

template <bool ALIGNED>
__global__ void __launch_bounds__(THREADS, 512 / THREADS)
    gemm(const float *A, const float *B, float *C, int M, int N, int K)
{
    /* The padding puts a_tile[k + 4] 16 banks away from a_tile[k]: see the stores below. */
    __shared__ __align__(16) float a_tile[BK][BM + 4];
    __shared__ __align__(16) float b_tile[BK][BN];

    /* A thread has 4 rows in each half of the tile, and 4 columns in each half. Eight lanes then
     * read 32 adjacent floats of b_tile: one from every bank. */
    const int row0 = blockIdx.y * BM, col0 = blockIdx.x * BN;
    const int my_row = threadIdx.x / (BN / TN) * 4;
    const int my_col = threadIdx.x % (BN / TN) * 4;

    float sum[TM][TN] = {};
    for (int k0 = 0; k0 < K; k0 += BK) {
        /* Two lanes share a sector of a row of A. Even lanes fill 16 banks, odd lanes the rest. */
#pragma unroll
        for (int i = 0; i < BM * BK / 4; i += THREADS) {
            const int piece = i + threadIdx.x;
            const int r = piece / 2 % BM, k = piece / (2 * BM) * 8 + piece % 2 * 4;
            const float4 v = load4<ALIGNED>(A, row0 + r, k0 + k, M, K);
            a_tile[k][r] = v.x, a_tile[k + 1][r] = v.y;
            a_tile[k + 2][r] = v.z, a_tile[k + 3][r] = v.w;
        }
#pragma unroll
        for (int i = 0; i < BK * BN / 4; i += THREADS) {
            const int piece = i + threadIdx.x;
            const int k = piece / (BN / 4), c = piece % (BN / 4) * 4;
            *reinterpret_cast<float4 *>(&b_tile[k][c]) = load4<ALIGNED>(B, k0 + k, col0 + c, K, N);
        }
        __syncthreads(); /* nobody reads a tile before all of it is written */

#pragma unroll
        for (int k = 0; k < BK; k++) {
            float a[TM], b[TN];
            read4(&a[0], &a_tile[k][my_row]);
            read4(&a[4], &a_tile[k][my_row + BM / 2]);
            read4(&b[0], &b_tile[k][my_col]);
            read4(&b[4], &b_tile[k][my_col + BN / 2]);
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
            const int row = row0 + my_row + i / 4 * (BM / 2) + i % 4;
            const int col = col0 + my_col + j / 4 * (BN / 2) + j % 4;
            if (row < M && col < N)
                C[row * N + col] = sum[i][j];
        }
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K)
{
    const dim3 grid((N + BN - 1) / BN, (M + BM - 1) / BM);
    if (N % 4 == 0 && K % 4 == 0)
        gemm<true><<<grid, THREADS>>>(A, B, C, M, N, K);
    else
        gemm<false><<<grid, THREADS>>>(A, B, C, M, N, K);
}
