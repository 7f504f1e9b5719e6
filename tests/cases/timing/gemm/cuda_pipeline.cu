// Asynchronous copies through a cuda::pipeline for each thread.
#include <cuda/pipeline>

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ float a[16][16], b[16][16];
    auto pipe = cuda::make_pipeline();
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;
    float sum = 0.0f;
    for (int k0 = 0; k0 < K; k0 += 16) {
        pipe.producer_acquire();
        if (row < M && k0 + x < K)
            cuda::memcpy_async(&a[y][x], &A[row * K + k0 + x], sizeof(float), pipe);
        else
            a[y][x] = 0.0f;
        if (k0 + y < K && col < N)
            cuda::memcpy_async(&b[y][x], &B[(k0 + y) * N + col], sizeof(float), pipe);
        else
            b[y][x] = 0.0f;
        pipe.producer_commit();
        pipe.consumer_wait();
        __syncthreads();
        for (int k = 0; k < 16; ++k)
            sum += a[y][k] * b[k][x];
        pipe.consumer_release();
        __syncthreads();
    }
    if (row < M && col < N) C[row * N + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16);
    gemm<<<grid, block>>>(A, B, C, M, N, K);
}
