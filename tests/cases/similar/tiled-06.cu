template <int T>
__global__ void tiled(const float *__restrict__ A, const float *__restrict__ B, float *__restrict__ C, int M, int N, int K) {
    __shared__ float tiles[2][T][T];
    unsigned tx = threadIdx.x, ty = threadIdx.y;
    unsigned row = T * blockIdx.y + ty, col = T * blockIdx.x + tx;
    const float *pa = A + row * K + tx;
    const float *pb = B + ty * N + col;
    float dot = 0.0f;
    for (int done = 0; done < K; done += T, pa += T, pb += T * N) {
        float va = 0.0f, vb = 0.0f;
        if (row < M && done + tx < K) va = *pa;
        if (col < N && done + ty < K) vb = *pb;
        __syncthreads();
        tiles[0][ty][tx] = va;
        tiles[1][ty][tx] = vb;
        __syncthreads();
        for (int q = 0; q != T; ++q) dot += tiles[0][ty][q] * tiles[1][q][tx];
    }
    if (row < M)
        if (col < N) C[row * N + col] = dot;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(16, 16);
    dim3 grid((N + 16 - 1) / 16, (M + 16 - 1) / 16);
    tiled<16><<<grid, block>>>(A, B, C, M, N, K);
}
