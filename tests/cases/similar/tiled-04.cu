constexpr int kTile = 16;
__device__ float at(const float *p, int r, int c, int rows, int cols) {
    if (r >= rows || c >= cols) return 0.0f;
    return p[(size_t)r * cols + c];
}
__global__ void product(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ float left[kTile][kTile + 1];
    __shared__ float right[kTile][kTile + 1];
    const int r0 = blockIdx.y * kTile, c0 = blockIdx.x * kTile;
    const int lr = threadIdx.y, lc = threadIdx.x;
    float total = 0.0f;
    for (int base = 0; base < K; base += kTile) {
        left[lr][lc] = at(A, r0 + lr, base + lc, M, K);
        right[lr][lc] = at(B, base + lr, c0 + lc, K, N);
        __syncthreads();
#pragma unroll
        for (int e = 0; e < kTile; e++) total = fmaf(left[lr][e], right[e][lc], total);
        __syncthreads();
    }
    if (r0 + lr >= M || c0 + lc >= N) return;
    C[(size_t)(r0 + lr) * N + (c0 + lc)] = total;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(kTile, kTile);
    dim3 grid((N + kTile - 1) / kTile, (M + kTile - 1) / kTile);
    product<<<grid, block>>>(A, B, C, M, N, K);
}
