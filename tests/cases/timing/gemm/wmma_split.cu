// Three TF32 products on matrix cores, summed outside them, keep fp32 accuracy.
#include <mma.h>
using namespace nvcuda::wmma;

template <class Fragment> __device__ void split(Fragment &high, Fragment &low) {
    for (int i = 0; i < high.num_elements; ++i) {
        float whole = high.x[i];
        high.x[i] = __float_to_tf32(whole);
        low.x[i] = __float_to_tf32(whole - high.x[i]);
    }
}

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ __align__(32) float a[16][8], b[8][16], c[16][16];
    int row0 = blockIdx.y * 16, col0 = blockIdx.x * 16;
    fragment<matrix_a, 16, 16, 8, precision::tf32, row_major> a_high, a_low;
    fragment<matrix_b, 16, 16, 8, precision::tf32, row_major> b_high, b_low;
    fragment<accumulator, 16, 16, 8, float> sum, part;
    fill_fragment(sum, 0.0f);
    for (int k0 = 0; k0 < K; k0 += 8) {
        for (int i = threadIdx.x; i < 128; i += 32) {
            int row = row0 + i / 8, col = col0 + i % 16;
            a[i / 8][i % 8] = row < M && k0 + i % 8 < K ? A[row * K + k0 + i % 8] : 0.0f;
            b[i / 16][i % 16] = k0 + i / 16 < K && col < N ? B[(k0 + i / 16) * N + col] : 0.0f;
        }
        __syncthreads();
        load_matrix_sync(a_high, &a[0][0], 8);
        load_matrix_sync(b_high, &b[0][0], 16);
        __syncthreads();
        split(a_high, a_low);
        split(b_high, b_low);
        fill_fragment(part, 0.0f);
        mma_sync(part, a_low, b_high, part);
        mma_sync(part, a_high, b_low, part);
        mma_sync(part, a_high, b_high, part);
        for (int i = 0; i < sum.num_elements; ++i) sum.x[i] += part.x[i];
    }
    store_matrix_sync(&c[0][0], sum, 16, mem_row_major);
    __syncthreads();
    for (int i = threadIdx.x; i < 256; i += 32)
        if (row0 + i / 16 < M && col0 + i % 16 < N)
            C[(row0 + i / 16) * N + col0 + i % 16] = c[i / 16][i % 16];
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    gemm<<<dim3((N + 15) / 16, (M + 15) / 16), 32>>>(A, B, C, M, N, K);
}
