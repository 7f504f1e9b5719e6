/* C = A * B from floats, on matrix cores. A block makes 64 x 64 of C, and each of its four warps
 * 32 x 32, as 2 x 4 patches of 16 x 8. Every index is right, and yet the result is not: TF32 keeps
 * 11 of a float's 24 significant bits. */

constexpr int THREADS = 128, BM = 64, BN = 64, BK = 8;

/* x rounded to 11 significant bits. */
__device__ float to_tf32(float x)
{
    return __uint_as_float((__float_as_uint(x) + 0x1000) & ~0x1fffu);
}

/* The whole warp adds (16 x 8) * (8 x 8) to a 16 x 8 sum, ignoring the inputs' low 13 bits. */
__device__ void mma(float (&sum)[4], const float *a, const float *b)
{
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
                 : "r"(__float_as_uint(a[0])), "r"(__float_as_uint(a[1])),
                   "r"(__float_as_uint(a[2])), "r"(__float_as_uint(a[3])),
                   "r"(__float_as_uint(b[0])), "r"(__float_as_uint(b[1])));
}

/* Adds one tile's products to the patch whose corner is at (row, col) of the block's tile. */
__device__ void multiply_patch(float (&sum)[4], const float (&a_tile)[BM][BK],
                               const float (&b_tile)[BK][BN], int row, int col)
{
    const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
    const float a[4] = { a_tile[row + g][t], a_tile[row + g + 8][t], a_tile[row + g][t + 4],
                         a_tile[row + g + 8][t + 4] };
    const float b[2] = { b_tile[t][col + g], b_tile[t + 4][col + g] };

    /* Your turn: put back what this rounding loses. */
    float a_big[4], b_big[2];
    for (int e = 0; e < 4; e++)
        a_big[e] = to_tf32(a[e]);
    for (int e = 0; e < 2; e++)
        b_big[e] = to_tf32(b[e]);
    mma(sum, a_big, b_big);
}

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K)
{
    __shared__ float a_tile[BM][BK];
    __shared__ float b_tile[BK][BN];

    const int row0 = blockIdx.y * BM, col0 = blockIdx.x * BN;
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    const int warp_row = warp / 2 * 32, warp_col = warp % 2 * 32;

    float sum[2][4][4] = {};
    for (int k0 = 0; k0 < K; k0 += BK) {
        for (int i = threadIdx.x; i < BM * BK; i += THREADS) {
            const int r = i / BK, k = i % BK;
            a_tile[r][k] = row0 + r < M && k0 + k < K ? A[(row0 + r) * K + k0 + k] : 0.0f;
        }
        for (int i = threadIdx.x; i < BK * BN; i += THREADS) {
            const int k = i / BN, c = i % BN;
            b_tile[k][c] = k0 + k < K && col0 + c < N ? B[(k0 + k) * N + col0 + c] : 0.0f;
        }
        __syncthreads(); /* nobody reads a tile before all of it is written */

#pragma unroll
        for (int i = 0; i < 2; i++)
#pragma unroll
            for (int j = 0; j < 4; j++)
                multiply_patch(sum[i][j], a_tile, b_tile, warp_row + 16 * i, warp_col + 8 * j);
        __syncthreads(); /* nobody overwrites a tile that another thread still reads */
    }

#pragma unroll
    for (int i = 0; i < 2; i++)
#pragma unroll
        for (int j = 0; j < 4; j++)
#pragma unroll
            for (int e = 0; e < 4; e++) {
                const int row = row0 + warp_row + 16 * i + lane / 4 + e / 2 * 8;
                const int col = col0 + warp_col + 8 * j + lane % 4 * 2 + e % 2;
                if (row < M && col < N)
                    C[row * N + col] = sum[i][j][e];
            }
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K)
{
    const dim3 grid((N + BN - 1) / BN, (M + BM - 1) / BM);
    gemm<<<grid, THREADS>>>(A, B, C, M, N, K);
}
