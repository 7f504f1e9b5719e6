enum { SIDE = 16, DEPTH = 32 };
__global__ void deep_tiles(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ float a[SIDE][DEPTH], b[DEPTH][SIDE];
    int tid = threadIdx.y * SIDE + threadIdx.x;
    int top = blockIdx.y * SIDE, first = blockIdx.x * SIDE;
    float out = 0;
    for (int k0 = 0; k0 < K; k0 += DEPTH) {
        for (int e = tid; e < SIDE * DEPTH; e += SIDE * SIDE) {
            int r = top + e / DEPTH, k = k0 + e % DEPTH;
            a[e / DEPTH][e % DEPTH] = r < M && k < K ? A[r * K + k] : 0;
            int c = first + e % SIDE;
            k = k0 + e / SIDE;
            b[e / SIDE][e % SIDE] = c < N && k < K ? B[k * N + c] : 0;
        }
        __syncthreads();
        for (int k = 0; k < DEPTH; k++) out += a[threadIdx.y][k] * b[k][threadIdx.x];
        __syncthreads();
    }
    int r = top + threadIdx.y, c = first + threadIdx.x;
    if (r < M && c < N) C[r * N + c] = out;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(SIDE, SIDE);
    dim3 grid((N + SIDE - 1) / SIDE, (M + SIDE - 1) / SIDE);
    deep_tiles<<<grid, block>>>(A, B, C, M, N, K);
}
