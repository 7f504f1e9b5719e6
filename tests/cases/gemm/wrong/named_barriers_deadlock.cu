// expect: barrier_divergence
// Each side waits for the other at a different barrier.
enum { FULL = 1, EMPTY = 2 };
__device__ void arrive(int barrier) { asm volatile("bar.arrive %0, 96;" ::"r"(barrier) : "memory"); }
__device__ void await(int barrier) { asm volatile("bar.sync %0, 96;" ::"r"(barrier) : "memory"); }

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ float a[8][8], b[8][8];
    int row0 = blockIdx.y * 8, col0 = blockIdx.x * 8;
    if (threadIdx.x >= 64) {
        for (int k0 = 0; k0 < K; k0 += 8) {
            await(EMPTY);
            for (int i = threadIdx.x - 64; i < 64; i += 32) {
                int y = i / 8, x = i % 8;
                a[y][x] = row0 + y < M && k0 + x < K ? A[(row0 + y) * K + k0 + x] : 0.0f;
                b[y][x] = k0 + y < K && col0 + x < N ? B[(k0 + y) * N + col0 + x] : 0.0f;
            }
            arrive(FULL);
        }
        return;
    }
    int y = threadIdx.x / 8, x = threadIdx.x % 8, row = row0 + y, col = col0 + x;
    float sum = 0.0f;
    for (int k0 = 0; k0 < K; k0 += 8) {
        await(FULL);
        for (int k = 0; k < 8; ++k) sum += a[y][k] * b[k][x];
    }
    if (row < M && col < N) C[row * N + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    gemm<<<dim3((N + 7) / 8, (M + 7) / 8), 96>>>(A, B, C, M, N, K);
}
