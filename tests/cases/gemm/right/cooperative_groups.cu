// Barriers and a reduction through cooperative groups.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ float a[64];
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<4> team = cg::tiled_partition<4>(block);
    int row = block.group_index().y, col = block.group_index().x * 16 + team.meta_group_rank();
    float sum = 0.0f;
    for (int k0 = 0; k0 < K; k0 += 64) {
        int mine = block.thread_rank();
        if (k0 + mine < K) a[mine] = A[row * K + k0 + mine];
        block.sync();
        for (int k = team.thread_rank(); col < N && k < min(64, K - k0); k += team.size())
            sum += a[k] * B[(k0 + k) * N + col];
        cg::sync(block);
    }
    sum = cg::reduce(team, sum, cg::plus<float>());
    if (col < N && team.thread_rank() == 0) C[row * N + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    gemm<<<dim3((N + 15) / 16, M), 64>>>(A, B, C, M, N, K);
}
