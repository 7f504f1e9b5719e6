// A padded tile, still aligned, is read four floats at a time into a local array.
__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ __align__(16) float a[16][20];
    __shared__ float b[16][16];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;
    float sum = 0.0f;
    for (int k0 = 0; k0 < K; k0 += 16) {
        a[y][x] = row < M && k0 + x < K ? A[row * K + k0 + x] : 0.0f;
        b[y][x] = k0 + y < K && col < N ? B[(k0 + y) * N + col] : 0.0f;
        __syncthreads();
        for (int k = 0; k < 16; k += 4) {
            alignas(16) float four[4];
            reinterpret_cast<float4 &>(four) = reinterpret_cast<float4 &>(a[y][k]);
            for (int i = 0; i < 4; ++i) sum += four[i] * b[k + i][x];
        }
        __syncthreads();
    }
    if (row < M && col < N) C[row * N + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16);
    gemm<<<grid, block>>>(A, B, C, M, N, K);
}
