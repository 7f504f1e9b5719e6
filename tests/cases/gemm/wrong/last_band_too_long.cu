// expect: out_of_bounds
// The last band is given as many rows as the others.
#include <algorithm>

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
    constexpr int STREAMS = 3;
    cudaStream_t streams[STREAMS];
    for (auto &stream : streams) cudaStreamCreate(&stream);
    int band = (M + STREAMS - 1) / STREAMS;
    for (int i = 0; i * band < M; ++i) {
        int rows = band;
        dim3 block(16, 16), grid((N + 15) / 16, (rows + 15) / 16);
        gemm<<<grid, block, 0, streams[i]>>>(A + i * band * K, B, C + i * band * N, rows, N, K);
    }
    for (auto &stream : streams) {
        cudaStreamSynchronize(stream);
        cudaStreamDestroy(stream);
    }
}
