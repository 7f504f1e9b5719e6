// The block copies a stretch of a row with cooperative groups' memcpy_async.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
using namespace cooperative_groups;

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ float a[64];
    auto block = this_thread_block();
    int row = blockIdx.y, col = blockIdx.x * 64 + block.thread_rank();
    float sum = 0.0f;
    for (int k0 = 0; k0 < K; k0 += 64) {
        int count = min(64, K - k0);
        memcpy_async(block, a, A + row * K + k0, sizeof(float) * count);
        wait(block);
        if (col < N) {
            coalesced_group active = coalesced_threads();
            for (int k = 0; k < count; ++k) sum += active.shfl(a[k], 0) * B[(k0 + k) * N + col];
        }
        block.sync();
    }
    if (col < N) C[row * N + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    gemm<<<dim3((N + 63) / 64, M), 64>>>(A, B, C, M, N, K);
}
