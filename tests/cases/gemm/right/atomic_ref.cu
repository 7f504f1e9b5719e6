// Slices of K are added through cuda::atomic_ref.
#include <cuda/atomic>

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= M || col >= N) return;
    float sum = 0.0f;
    for (int k = blockIdx.z; k < K; k += gridDim.z)
        sum += A[row * K + k] * B[k * N + col];
    cuda::atomic_ref<float, cuda::thread_scope_device> cell(C[row * N + col]);
    cell.fetch_add(sum, cuda::memory_order_relaxed);
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    cudaMemsetAsync(C, 0, sizeof(float) * M * N);
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16, 2);
    gemm<<<grid, block>>>(A, B, C, M, N, K);
}
