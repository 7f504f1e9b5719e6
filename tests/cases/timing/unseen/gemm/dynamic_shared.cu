// Both tiles are cut from one dynamic allocation, sized at run time.
#include <cuda_runtime.h>

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    extern __shared__ float tiles[];
    const int T = blockDim.x, x = threadIdx.x, y = threadIdx.y;
    float *a = tiles, *b = &tiles[T * T];
    int row = blockIdx.y * T + y, col = blockIdx.x * T + x;
    float sum = 0.0f;
    for (int k0 = 0; k0 < K; k0 += T) {
        a[y * T + x] = row < M && k0 + x < K ? A[row * K + k0 + x] : 0.0f;
        b[y * T + x] = k0 + y < K && col < N ? B[(k0 + y) * N + col] : 0.0f;
        __syncthreads();
        for (int k = 0; k < T; ++k)
            sum += a[y * T + k] * b[k * T + x];
        __syncthreads();
    }
    if (row < M && col < N) C[row * N + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    const int T = K > 32 ? 16 : 12;
    size_t bytes = 2 * T * T * sizeof(float);
    dim3 block(T, T), grid((N + T - 1) / T, (M + T - 1) / T);
    gemm<<<grid, block, bytes>>>(A, B, C, M, N, K);
}
