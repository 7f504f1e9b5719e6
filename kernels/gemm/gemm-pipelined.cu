/* Rung 7: load the next tile while computing this one.
 * Before:  a block loaded, waited, computed and waited again: two barriers per tile.
 * Now:     there are two buffers, and cp.async fills one while the warps read the other. It
 *          passes through no registers, so a thread has room for 16 x 8 outputs, and a warp owns
 *          a square of 64 x 64.
 * Predict: one barrier per tile, and 4 * (16 + 8) / (16 * 8) = 0.75 bytes read from shared
 *          memory per multiply-add, down from 1.
 * Needs:   compute capability 8.0, row-major floats; any M, N, K.
 * Next:    nine in ten instructions are multiply-adds. Only wider instructions can do better. */

#ifndef BK
#define BK 16 /* steps of k per tile */
#endif

constexpr int THREADS = 128, BM = 128;
constexpr int TN = 8, WN = 8 * TN; /* a warp is 4 x 8 lanes */
static_assert(BK % 8 == 0, "eight lanes copy a sector of a row of A");

/* Starts a copy from global to shared memory. If not `inside`, it reads nothing and gives zeros. */
template <int BYTES> __device__ void copy_async(float *to, const float *from, bool inside)
{
    const unsigned address = __cvta_generic_to_shared(to);
    if (BYTES == 16)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from),
                     "r"(inside ? 16 : 0)
                     : "memory");
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(address), "l"(from),
                     "r"(inside ? 4 : 0)
                     : "memory");
}

/* Waits for this thread's copies, and nobody else's. */
__device__ void wait_for_copies()
{
    asm volatile("cp.async.wait_all;" ::: "memory");
}

/* One 16-byte read of shared memory. */
__device__ void read4(float *to, const float *from)
{
    const float4 v = *reinterpret_cast<const float4 *>(from);
    to[0] = v.x, to[1] = v.y, to[2] = v.z, to[3] = v.w;
}

/* What a thread needs for one step of k. */
template <int TM> struct Operands {
    float a[TM], b[TN];
};

/* Odd rows run backwards, so that each multiply-add shares an operand with the one before. */
template <int TM> __device__ void multiply(float (&sum)[TM][TN], const Operands<TM> &step)
{
#pragma unroll
    for (int i = 0; i < TM; i++)
#pragma unroll
        for (int n = 0; n < TN; n++) {
            const int j = i % 2 ? TN - 1 - n : n;
            sum[i][j] += step.a[i] * step.b[j];
        }
}

/* A thread has TM x TN outputs, and copies B in pieces of WIDTH floats. */
template <int TM, int BN, int WIDTH>
__global__ void __launch_bounds__(THREADS, TM == 16 ? 2 : 4)
    gemm(const float *A, const float *B, float *C, int M, int N, int K)
{
    __shared__ __align__(128) float a_tile[2][BK][BM + 4]; /* transposed and padded, as before */
    __shared__ __align__(128) float b_tile[2][BK][BN];

    /* A thread's rows and columns come in groups of 4, spread over its warp's tile. Each run of
     * four lanes forms a 2 x 2 square, and so asks for only two addresses in either tile. */
    constexpr int WM = 4 * TM;
    const int row0 = blockIdx.y * BM, col0 = blockIdx.x * BN;
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    const int my_row = warp / (BN / WN) * WM + (lane / 16 * 2 + lane % 2) * 4;
    const int my_col = warp % (BN / WN) * WN + lane / 2 % 8 * 4;

    const auto start_loading = [&](int buffer, int k0) {
        /* A goes a float at a time, as it is transposed on the way. */
        const int r = threadIdx.x / 8, ka = threadIdx.x % 8;
        const float *a = A + (size_t)(row0 + r) * K + k0 + ka;
#pragma unroll
        for (int i = 0; i < BM; i += THREADS / 8)
#pragma unroll
            for (int k = 0; k < BK; k += 8)
                copy_async<4>(&a_tile[buffer][ka + k][r + i], a + (size_t)i * K + k,
                              row0 + r + i < M && k0 + ka + k < K);

        constexpr int PER_ROW = BN / WIDTH;
        const int kb = threadIdx.x / PER_ROW, c = threadIdx.x % PER_ROW * WIDTH;
        const float *b = B + (size_t)(k0 + kb) * N + col0 + c;
#pragma unroll
        for (int k = 0; k < BK; k += THREADS / PER_ROW)
            copy_async<4 * WIDTH>(&b_tile[buffer][kb + k][c], b + (size_t)k * N,
                                  k0 + kb + k < K && col0 + c < N);
    };

    const auto read = [&](Operands<TM> &to, int buffer, int k) {
#pragma unroll
        for (int i = 0; i < TM; i += 4)
            read4(&to.a[i], &a_tile[buffer][k][my_row + 4 * i]);
#pragma unroll
        for (int j = 0; j < TN; j += 4)
            read4(&to.b[j], &b_tile[buffer][k][my_col + 8 * j]);
    };

    /* The same idea one level down: step k + 1 is read into registers while step k multiplies. */
    float sum[TM][TN] = {};
    Operands<TM> even, odd;
    start_loading(0, 0);
    wait_for_copies();
    __syncthreads(); /* nobody reads the first tile before everyone's copies are in */
    read(even, 0, 0);
    for (int k0 = 0, now = 0; k0 < K; k0 += BK, now ^= 1) {
        start_loading(now ^ 1, k0 + BK); /* past the last tile, this reads nothing */
#pragma unroll(TM == 16 ? 1 : BK)        /* 2,048 multiply-adds in a row measured slower */
        for (int k = 0; k < BK - 2; k += 2) {
            read(odd, now, k + 1);
            multiply(sum, even);
            read(even, now, k + 2);
            multiply(sum, odd);
        }
        read(odd, now, BK - 1);
        multiply(sum, even);

        wait_for_copies();
        /* One barrier, two hazards: nobody reads the next buffer before everyone's copies are in,
         * and nobody refills this one while a slower warp still reads it. */
        __syncthreads();
        read(even, now ^ 1, 0);
        multiply(sum, odd);
    }

#pragma unroll
    for (int i = 0; i < TM; i++)
#pragma unroll
        for (int j = 0; j < TN; j++) {
            const int row = row0 + my_row + i / 4 * 16 + i % 4;
            const int col = col0 + my_col + j / 4 * 32 + j % 4;
            if (row < M && col < N)
                C[row * N + col] = sum[i][j];
        }
}

template <int TM, int BN> void launch(const float *A, const float *B, float *C, int M, int N, int K)
{
    const dim3 grid((N + BN - 1) / BN, (M + BM - 1) / BM);
    if (N % 4 == 0)
        gemm<TM, BN, 4><<<grid, THREADS>>>(A, B, C, M, N, K);
    else
        gemm<TM, BN, 1><<<grid, THREADS>>>(A, B, C, M, N, K);
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K)
{
    /* Half-width tiles, where whole ones would be half empty or would leave SMs idle for long. */
    const bool few_long_blocks = M * N <= 1024 * 1024 && K > 128;
    if (N <= 64 || few_long_blocks)
        launch<8, 64>(A, B, C, M, N, K);
    else
        launch<16, 128>(A, B, C, M, N, K);
}
