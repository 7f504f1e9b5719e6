// Each float is three bf16 pieces, multiplied by mma after ldmatrix.
#include <cuda_bf16.h>

__device__ void split(float value, __nv_bfloat16 (*pieces)[16][16], int y, int x) {
    for (int i = 0; i < 3; ++i) {
        pieces[i][y][x] = __float2bfloat16(value);
        value -= __bfloat162float(pieces[i][y][x]);
    }
}

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ __align__(16) __nv_bfloat16 a[3][16][16], b[3][16][16];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    int row0 = blockIdx.y * 16, col0 = blockIdx.x * 16;
    float sums[4] = {};
    for (int k0 = 0; k0 < K; k0 += 16) {
        for (int y = threadIdx.x / 16, x = threadIdx.x % 16; y < 16; y += 4) {
            split(row0 + y < M && k0 + x < K ? A[(row0 + y) * K + k0 + x] : 0.0f, a, y, x);
            split(k0 + y < K && col0 + x < N ? B[(k0 + y) * N + col0 + x] : 0.0f, b, y, x);
        }
        __syncthreads();
        float d[4] = {};
        for (int order = 2; order >= 0; --order)
            for (int i = 0; i <= order; ++i) {
                unsigned p[4], q[2];
                unsigned from_a = __cvta_generic_to_shared(&a[i][lane % 16][lane / 16 * 8]);
                unsigned from_b = __cvta_generic_to_shared(&b[order - i][lane % 16][warp * 8]);
                asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                             : "=r"(p[0]), "=r"(p[1]), "=r"(p[2]), "=r"(p[3]) : "r"(from_a));
                asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
                             : "=r"(q[0]), "=r"(q[1]) : "r"(from_b));
                asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, "
                             "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                             : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                             : "r"(p[0]), "r"(p[1]), "r"(p[2]), "r"(p[3]), "r"(q[0]), "r"(q[1]));
            }
        for (int i = 0; i < 4; ++i) sums[i] += d[i];
        __syncthreads();
    }
    for (int i = 0; i < 4; ++i) {
        int row = row0 + lane / 4 + i / 2 * 8, col = col0 + warp * 8 + lane % 4 * 2 + i % 2;
        if (row < M && col < N) C[row * N + col] = sums[i];
    }
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    gemm<<<dim3((N + 15) / 16, (M + 15) / 16), 64>>>(A, B, C, M, N, K);
}
