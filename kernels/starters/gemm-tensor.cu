/* C = A * B from bf16 inputs, with fp32 sums. A block makes 64 x 64 of C, and each of its four
 * warps 32 x 32, as 2 x 4 patches of 16 x 8. The lanes already hold a patch's sums where the
 * matrix cores want them, but they still multiply one pair of numbers at a time. */

#include <cuda_bf16.h>

typedef __nv_bfloat16 bf16;

constexpr int THREADS = 128, BM = 64, BN = 64, BK = 16;

/* The whole warp adds (16 x 16) * (16 x 8) to a 16 x 8 sum. The lesson has the layout. */
__device__ void mma(float (&sum)[4], const unsigned *a, const unsigned *b)
{
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

/* Two values in one register. */
__device__ unsigned pair(bf16 first, bf16 second)
{
    return __bfloat16_as_ushort(first) | unsigned(__bfloat16_as_ushort(second)) << 16;
}

/* Adds one tile's products to the patch whose corner is at (row, col) of the block's tile. */
__device__ void multiply_patch(float (&sum)[4], const bf16 (&a_tile)[BM][BK],
                               const bf16 (&b_tile)[BK][BN], int row, int col)
{
    const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;

    /* Your turn: replace these loops with one mma. */
    for (int k = 0; k < BK; k++)
        for (int e = 0; e < 4; e++)
            sum[e] += float(a_tile[row + g + e / 2 * 8][k]) * float(b_tile[k][col + 2 * t + e % 2]);
}

__global__ void gemm(const bf16 *A, const bf16 *B, float *C, int M, int N, int K)
{
    __shared__ __align__(16) bf16 a_tile[BM][BK];
    __shared__ __align__(16) bf16 b_tile[BK][BN];

    const int row0 = blockIdx.y * BM, col0 = blockIdx.x * BN;
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    const int warp_row = warp / 2 * 32, warp_col = warp % 2 * 32;

    float sum[2][4][4] = {};
    for (int k0 = 0; k0 < K; k0 += BK) {
        for (int i = threadIdx.x; i < BM * BK; i += THREADS) {
            const int r = i / BK, k = i % BK;
            a_tile[r][k] = row0 + r < M && k0 + k < K ? A[(row0 + r) * K + k0 + k] : bf16(0.0f);
        }
        for (int i = threadIdx.x; i < BK * BN; i += THREADS) {
            const int k = i / BN, c = i % BN;
            b_tile[k][c] = k0 + k < K && col0 + c < N ? B[(k0 + k) * N + col0 + c] : bf16(0.0f);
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

extern "C" void solve(const __nv_bfloat16 *A, const __nv_bfloat16 *B, float *C, int M, int N, int K)
{
    const dim3 grid((N + BN - 1) / BN, (M + BM - 1) / BM);
    gemm<<<grid, THREADS>>>(A, B, C, M, N, K);
}
