// The next tile waits in registers, which hold nothing on the last trip.
struct Pair { float a, b; };

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ union { Pair pairs[16][16]; float results[256]; } tile;
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;
    auto fetch = [=](int k0) {
        return Pair{row < M && k0 + x < K ? A[row * K + k0 + x] : 0.0f,
                    k0 + y < K && col < N ? B[(k0 + y) * N + col] : 0.0f};
    };
    Pair now = fetch(0);
    float sum = 0.0f;
    for (int k0 = 0; k0 < K; k0 += 16) {
        tile.pairs[y][x ^ y] = now;
        __syncthreads();
        Pair next;
        if (k0 + 16 < K) next = fetch(k0 + 16);
        for (int k = 0; k < 16; ++k)
            sum += tile.pairs[y][k ^ y].a * tile.pairs[k][x ^ k].b;
        __syncthreads();
        now = next;
    }
    tile.results[y * 16 + x] = sum;
    if (row < M && col < N) C[row * N + col] = tile.results[y * 16 + x];
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16);
    gemm<<<grid, block>>>(A, B, C, M, N, K);
}
