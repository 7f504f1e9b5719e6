// Its blocks all run at once, and wait for each other.
#include <cooperative_groups.h>

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    auto grid = cooperative_groups::this_grid();
    for (int i = grid.thread_rank(); i < M * N; i += grid.size()) C[M * N - 1 - i] = 0.0f;
    grid.sync();
    for (int i = grid.thread_rank(); i < M * N; i += grid.size())
        for (int k = 0; k < K; ++k) C[i] += A[i / N * K + k] * B[k * N + i % N];
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    void *arguments[] = {&A, &B, &C, &M, &N, &K};
    cudaLaunchCooperativeKernel((void *)gemm, 4, 128, arguments);
}
