/* Rung 8: the products run on matrix cores.
 * Before:  one instruction made 32 multiply-adds, one in each lane.
 * Now:     one mma makes 16 x 8 x 16 = 2,048, from bf16 inputs into fp32 sums. The lanes of a
 *          warp hold its operands between them, and ldmatrix deals those out of shared memory.
 * Predict: M * N * K / 2,048 mma instructions, and no ordinary multiply-adds.
 * Needs:   compute capability 8.0, 96 KiB of shared memory, row-major bf16; any M, N, K.
 * Next:    bf16 keeps 8 significant bits of a float's 24. */

#include <cuda_bf16.h>

typedef __nv_bfloat16 bf16;

#ifndef STAGES
#define STAGES 3 /* tiles in shared memory: one in use, the rest on their way */
#endif

constexpr int THREADS = 128, BM = 128, BK = 64; /* the four warps stand 2 x 2 */
constexpr int PIECE = 16 / sizeof(bf16);        /* elements in 16 bytes */

template <int BN> struct Stage {
    bf16 a[BM][BK], b[BK][BN];
};

/* Rows are multiples of 128 bytes, so a column lies in the same banks in every row. Storing each
 * row's pieces in another order gives the eight rows that ldmatrix reads banks of their own. */
__device__ int swizzle(int row, int col)
{
    return col ^ (row % 8 * PIECE);
}

/* Starts copying the tile at (row0, col0), with zeros beyond the matrix's edges. */
template <int ROWS, int COLS>
__device__ void start_copy(bf16 (&tile)[ROWS][COLS], const bf16 *matrix, int row0, int col0,
                           int rows, int cols)
{
    constexpr int PER_ROW = COLS / PIECE, STEP = THREADS / PER_ROW;
    const int r = threadIdx.x / PER_ROW, c = threadIdx.x % PER_ROW * PIECE;
    const int rows_left = col0 + c < cols ? rows - row0 - r : 0;
    const bf16 *from = matrix + (size_t)(row0 + r) * cols + col0 + c;
#pragma unroll
    for (int i = 0; i < ROWS; i += STEP, from += (size_t)STEP * cols) {
        const unsigned to = __cvta_generic_to_shared(&tile[r + i][swizzle(r + i, c)]);
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from),
                     "r"(i < rows_left ? 16 : 0)
                     : "memory");
    }
}

/* Loads a 16 x 16 square as four of 8 x 8. Each lane names one row of one of them. */
template <bool TRANSPOSE> __device__ void load_square(unsigned (&to)[4], const bf16 *row)
{
    const unsigned from = __cvta_generic_to_shared(row);
    if (TRANSPOSE)
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                     : "r"(from)
                     : "memory");
    else
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                     : "r"(from)
                     : "memory");
}

/* The whole warp adds (16 x 16) * (16 x 8) to a 16 x 8 sum. */
__device__ void mma(float (&sum)[4], const unsigned *a, const unsigned *b)
{
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

/* In one 8-byte store, if every row starts at a multiple of 8 bytes. */
__device__ void store_pair(float *to, float first, float second, int col, int cols)
{
    if (cols % 2 == 0) {
        *reinterpret_cast<float2 *>(to) = make_float2(first, second);
    } else {
        to[0] = first;
        if (col + 1 < cols)
            to[1] = second;
    }
}

__host__ __device__ int whole_pieces(int cols)
{
    return (cols + PIECE - 1) / PIECE * PIECE;
}

/* The rows of A and B are padded with zeros to whole pieces. */
template <int BN>
__global__ void __launch_bounds__(THREADS, 2)
    gemm(const bf16 *A, const bf16 *B, float *C, int M, int N, int K)
{
    extern __shared__ __align__(128) unsigned char shared[];
    Stage<BN> *const stages = reinterpret_cast<Stage<BN> *>(shared);

    constexpr int WM = BM / 2, WN = BN / 2;
    const int row0 = blockIdx.y * BM, col0 = blockIdx.x * BN;
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    const int warp_row = warp / 2 * WM, warp_col = warp % 2 * WN;

    /* Each tile's copies form one group. Past the last tile they read nothing. */
    const auto start_loading = [&](int tile) {
        start_copy(stages[tile % STAGES].a, A, row0, tile * BK, M, whole_pieces(K));
        start_copy(stages[tile % STAGES].b, B, tile * BK, col0, K, whole_pieces(N));
        asm volatile("cp.async.commit_group;" ::: "memory");
    };

    float sum[WM / 16][WN / 8][4] = {};
    for (int tile = 0; tile < STAGES - 1; tile++)
        start_loading(tile);
    for (int tile = 0; tile * BK < K; tile++) {
        asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
        /* Nobody reads this stage before everyone's copies are in, and nobody refills the last
         * while a slower warp still reads it. */
        __syncthreads();
        start_loading(tile + STAGES - 1);

        const Stage<BN> &now = stages[tile % STAGES];
        const int r = lane % 16, c = lane / 16 * 8; /* this lane's row of a square */
#pragma unroll
        for (int k = 0; k < BK; k += 16) {
            unsigned a[WM / 16][4], b[WN / 16][4];
#pragma unroll
            for (int i = 0; i < WM / 16; i++)
                load_square<false>(a[i], &now.a[warp_row + 16 * i + r][swizzle(r, k + c)]);
#pragma unroll
            for (int j = 0; j < WN / 16; j++)
                load_square<true>(b[j], &now.b[k + r][swizzle(r, warp_col + 16 * j + c)]);
#pragma unroll
            for (int i = 0; i < WM / 16; i++)
#pragma unroll
                for (int j = 0; j < WN / 8; j++)
                    mma(sum[i][j], a[i], &b[j / 2][j % 2 * 2]);
        }
    }

    /* Of each 16 x 8 sum, a lane has two adjacent columns in rows lane / 4 and lane / 4 + 8. */
#pragma unroll
    for (int i = 0; i < WM / 16; i++)
#pragma unroll
        for (int j = 0; j < WN / 8; j++)
#pragma unroll
            for (int e = 0; e < 4; e += 2) {
                const int row = row0 + warp_row + 16 * i + lane / 4 + e / 2 * 8;
                const int col = col0 + warp_col + 8 * j + lane % 4 * 2;
                if (row < M && col < N)
                    store_pair(&C[row * N + col], sum[i][j][e], sum[i][j][e + 1], col, N);
            }
}

__global__ void pad_rows(bf16 *to, const bf16 *from, int cols)
{
    const int row = blockIdx.x, padded = whole_pieces(cols);
#pragma unroll 8
    for (int col = threadIdx.x; col < padded; col += blockDim.x)
        to[row * padded + col] = col < cols ? from[row * cols + col] : bf16(0.0f);
}

/* A 16-byte copy must start at a multiple of 16 bytes. Returns a copy of the matrix in which
 * every row does, for the caller to free; or null if that is already so. */
bf16 *padded_copy(const bf16 *matrix, int rows, int cols)
{
    bf16 *copy = nullptr;
    if (cols % PIECE != 0) {
        cudaMalloc((void **)&copy, sizeof(bf16) * rows * whole_pieces(cols));
        pad_rows<<<rows, 256>>>(copy, matrix, cols);
    }
    return copy;
}

template <int BN> void launch(const bf16 *A, const bf16 *B, float *C, int M, int N, int K)
{
    const dim3 grid((N + BN - 1) / BN, (M + BM - 1) / BM);
    const int bytes = STAGES * sizeof(Stage<BN>); /* over 48 KiB, it has to be asked for */
    cudaFuncSetAttribute(gemm<BN>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    gemm<BN><<<grid, THREADS, bytes>>>(A, B, C, M, N, K);
}

extern "C" void solve(const __nv_bfloat16 *A, const __nv_bfloat16 *B, float *C, int M, int N, int K)
{
    bf16 *const a = padded_copy(A, M, K), *const b = padded_copy(B, K, N);
    /* Half-width tiles, where whole ones would be half empty or would leave SMs idle for long. */
    const bool few_long_blocks = M * N <= 1024 * 1024 && K > 128;
    if (N <= 64 || few_long_blocks)
        launch<64>(a ? a : A, b ? b : B, C, M, N, K);
    else
        launch<128>(a ? a : A, b ? b : B, C, M, N, K);
    cudaFree(a);
    cudaFree(b);
}
