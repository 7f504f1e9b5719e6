// Tiles arrive by cp.async, one ahead, with zeros past the edges.
__device__ void copy_float(float *to, const float *from, bool inside) {
    unsigned address = __cvta_generic_to_shared(to);
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(address), "l"(from),
                 "r"(inside ? 4 : 0));
}

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ float a[2][16][16], b[2][16][16];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;
    auto fetch = [&](int k0, int stage) {
        bool in_a = row < M && k0 + x < K, in_b = k0 + y < K && col < N;
        copy_float(&a[stage][y][x], in_a ? &A[row * K + k0 + x] : A, in_a);
        copy_float(&b[stage][y][x], in_b ? &B[(k0 + y) * N + col] : B, in_b);
        asm volatile("cp.async.commit_group;");
    };
    float sum = 0.0f;
    fetch(0, 0);
    for (int k0 = 0, stage = 0; k0 < K; k0 += 16, stage ^= 1) {
        fetch(k0 + 16, stage ^ 1);
        asm volatile("cp.async.wait_group 1;" ::: "memory");
        __syncthreads();
        for (int k = 0; k < 16; ++k)
            sum += a[stage][y][k] * b[stage][k][x];
        __syncthreads();
    }
    if (row < M && col < N) C[row * N + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16);
    gemm<<<grid, block>>>(A, B, C, M, N, K);
}
