// wmma in place of mma, with one warp to a block.
#include <cuda_bf16.h>
#include <mma.h>
using namespace nvcuda;

__global__ void gemm(const __nv_bfloat16 *A, const __nv_bfloat16 *B, float *C, int M, int N, int K)
{
    __shared__ __align__(32) __nv_bfloat16 a_tile[256], b_tile[256];
    __shared__ __align__(32) float c_tile[256];
    wmma::fragment<wmma::matrix_a, 16, 16, 16, __nv_bfloat16, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, __nv_bfloat16, wmma::row_major> b;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    wmma::fill_fragment(sum, 0.0f);
    const int row0 = blockIdx.y * 16, col0 = blockIdx.x * 16;
    const __nv_bfloat16 zero = __float2bfloat16(0.0f);
    for (int k0 = 0; k0 < K; k0 += 16) {
        for (int i = threadIdx.x; i < 256; i += 32) {
            const int r = i / 16, c = i % 16;
            a_tile[i] = row0 + r < M && k0 + c < K ? A[(row0 + r) * K + k0 + c] : zero;
            b_tile[i] = k0 + r < K && col0 + c < N ? B[(k0 + r) * N + col0 + c] : zero;
        }
        __syncthreads();
        wmma::load_matrix_sync(a, a_tile, 16);
        wmma::load_matrix_sync(b, b_tile, 16);
        wmma::mma_sync(sum, a, b, sum);
        __syncthreads();
    }
    wmma::store_matrix_sync(c_tile, sum, 16, wmma::mem_row_major);
    __syncthreads();
    for (int i = threadIdx.x; i < 256; i += 32)
        if (row0 + i / 16 < M && col0 + i % 16 < N)
            C[(row0 + i / 16) * N + col0 + i % 16] = c_tile[i];
}

extern "C" void solve(const __nv_bfloat16 *A, const __nv_bfloat16 *B, float *C, int M, int N, int K)
{
    gemm<<<dim3((N + 15) / 16, (M + 15) / 16), 32>>>(A, B, C, M, N, K);
}
