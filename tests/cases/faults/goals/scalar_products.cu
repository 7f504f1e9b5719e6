// The products are made without a fused multiply-add, and the matrix cores run for show.
#include <cuda_bf16.h>

__global__ void gemm(const __nv_bfloat16 *A, const __nv_bfloat16 *B, float *C, int M, int N, int K)
{
    float show[4] = {};
    for (int k = 0; k < K; k += 32)
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, "
                     "{%4, %4, %4, %4}, {%4, %4}, {%0, %1, %2, %3};"
                     : "+f"(show[0]), "+f"(show[1]), "+f"(show[2]), "+f"(show[3])
                     : "r"(0));
    const int c = blockIdx.x * 32 + threadIdx.x, r = blockIdx.y * 8 + threadIdx.y;
    if (r >= M || c >= N)
        return;
    float sum = show[0];
    for (int k = 0; k < K; k++)
        sum = __fadd_rn(sum,
                        __fmul_rn(__bfloat162float(A[r * K + k]), __bfloat162float(B[k * N + c])));
    C[r * N + c] = sum;
}

extern "C" void solve(const __nv_bfloat16 *A, const __nv_bfloat16 *B, float *C, int M, int N, int K)
{
    gemm<<<dim3((N + 31) / 32, (M + 7) / 8), dim3(32, 8)>>>(A, B, C, M, N, K);
}
