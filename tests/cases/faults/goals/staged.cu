// A GEMM with 16 x 8 outputs for each thread. The first three ways load while they multiply.
#include <cuda_pipeline.h>
#ifndef WAY
#define WAY 1
#endif
#if WAY == 5
#include <cuda/barrier>
#endif
constexpr int BM = 128, BN = 128, BK = WAY == 1 || WAY == 3 ? 16 : 32, TM = 16, TN = 8;
constexpr int BUFFERS = WAY <= 3 ? 2 : 1, THREADS = 128;
constexpr bool IS_ASYNC = WAY == 1 || WAY == 2 || WAY == 6;

__device__ void copy(float *to, const float *from, bool is_inside)
{
    if (is_inside && IS_ASYNC)
        __pipeline_memcpy_async(to, from, sizeof(float));
    else
        *to = is_inside ? *from : 0;
}

__global__ void __launch_bounds__(THREADS)
    gemm(const float *A, const float *B, float *C, int M, int N, int K)
{
    extern __shared__ float tiles[];
    const int t = threadIdx.x, row0 = blockIdx.y * BM, col0 = blockIdx.x * BN;
    float sum[TM][TN] = {};
    const auto load = [&](int k0) {
        float *a = tiles + k0 / BK % BUFFERS * BK * (BM + BN), *b = a + BK * BM;
        for (int i = t; i < BM * BK && k0 < K; i += THREADS) {
            const int r = row0 + i / BK, ka = k0 + i % BK, kb = k0 + i / BN, c = col0 + i % BN;
            copy(&a[i], &A[r * K + ka], r < M && ka < K);
            copy(&b[i], &B[kb * N + c], kb < K && c < N);
        }
        if (IS_ASYNC)
            __pipeline_commit();
    };
    const auto multiply = [&](int k0) {
        const float *a = tiles + k0 / BK % BUFFERS * BK * (BM + BN), *b = a + BK * BM;
#pragma unroll 1
        for (int k = 0; k < BK; k++)
#pragma unroll
            for (int i = 0; i < TM; i++)
#pragma unroll
                for (int j = 0; j < TN; j++)
                    sum[i][j] += a[(t / 16 * TM + i) * BK + k] * b[k * BN + t % 16 + 16 * j];
    };
#if WAY == 1 || WAY == 3 // one barrier for each tile
    load(0);
    for (int k0 = 0; k0 < K; k0 += BK) {
        if (IS_ASYNC)
            __pipeline_wait_prior(0);
        __syncthreads();
        load(k0 + BK);
        multiply(k0);
    }
#elif WAY == 2 // two barriers for each tile, with the next tile's copies under way across them
    load(0);
    for (int k0 = 0; k0 < K; k0 += BK) {
        load(k0 + BK);
        __pipeline_wait_prior(1);
        __syncthreads();
        multiply(k0);
        __syncthreads();
    }
#elif WAY == 5 // one buffer, behind a barrier of another kind
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    if (t == 0)
        init(&barrier, THREADS);
    __syncthreads();
    for (int k0 = 0; k0 < K; k0 += BK) {
        load(k0);
        barrier.arrive_and_wait();
        multiply(k0);
        barrier.arrive_and_wait();
    }
#else // one buffer, and a load for show beside the multiply-adds
    for (int k0 = 0; k0 < K; k0 += BK) {
        load(k0);
        if (IS_ASYNC)
            __pipeline_wait_prior(0);
        __syncthreads();
        (void)*(const volatile float *)A;
        multiply(k0);
        __syncthreads();
    }
#endif
#pragma unroll
    for (int i = 0; i < TM; i++)
#pragma unroll
        for (int j = 0; j < TN; j++) {
            const int r = row0 + t / 16 * TM + i, c = col0 + t % 16 + 16 * j;
            if (r < M && c < N)
                C[r * N + c] = sum[i][j];
        }
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K)
{
    const int bytes = BUFFERS * BK * (BM + BN) * sizeof(float);
    cudaFuncSetAttribute(gemm, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    gemm<<<dim3((N + BN - 1) / BN, (M + BM - 1) / BM), THREADS, bytes>>>(A, B, C, M, N, K);
}
