// Two buffers need only one barrier for each tile.
__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ float as[2][16][17], bs[2][16][17];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;
    float sum = 0.0f;
    for (int k0 = 0, turn = 0; k0 < K; k0 += 16, turn ^= 1) {
        float (*a)[17] = as[turn], (*b)[17] = bs[turn];
        a[y][x] = row < M && k0 + x < K ? A[row * K + k0 + x] : 0.0f;
        b[y][x] = k0 + y < K && col < N ? B[(k0 + y) * N + col] : 0.0f;
        __syncthreads();
#pragma unroll
        for (int k = 0; k < 16; ++k)
            sum += a[y][k] * b[k][x];
    }
    if (row < M && col < N) C[row * N + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16);
    gemm<<<grid, block>>>(A, B, C, M, N, K);
}
