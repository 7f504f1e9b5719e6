// The launcher keeps its streams in a std::vector.
#include <vector>

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= M || col >= N) return;
    float sum = 0.0f;
    for (int k = 0; k < K; ++k)
        sum += A[row * K + k] * B[k * N + col];
    C[row * N + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16);
    std::vector<cudaStream_t> streams(1);
    cudaStreamCreate(&streams[0]);
    gemm<<<grid, block, 0, streams[0]>>>(A, B, C, M, N, K);
    cudaStreamSynchronize(streams[0]);
}
