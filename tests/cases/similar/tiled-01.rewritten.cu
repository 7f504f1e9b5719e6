const int S = 16;
__global__ void run(const float *X, const float *Y, float *Z, int H, int Wd, int D) {
    const int cy = blockIdx.y * S + threadIdx.y;
    const int cx = blockIdx.x * S + threadIdx.x;
    __shared__ float y[S][S], x[S][S];
    const int rounds = (D + S - 1) / S;
    float z = 0;
    for (int p = 0; p < rounds; p = p + 1) {
        if (cx < Wd && p * S + threadIdx.y < D) {
            y[threadIdx.y][threadIdx.x] = Y[cx + (p * S + threadIdx.y) * Wd];
        } else {
            y[threadIdx.y][threadIdx.x] = 0;
        }
        if (p * S + threadIdx.x < D && cy < H) {
            x[threadIdx.y][threadIdx.x] = X[threadIdx.x + cy * D + p * S];
        } else {
            x[threadIdx.y][threadIdx.x] = 0;
        }
        __syncthreads();
        for (int e = 0; e < S; e++) {
            const float term = x[threadIdx.y][e] * y[e][threadIdx.x];
            z += term;
        }
        __syncthreads();
    }
    if (cy >= H || cx >= Wd) return;
    Z[cy * Wd + cx] = z;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(S, S);
    dim3 grid((N + S - 1) / S, (M + S - 1) / S);
    run<<<grid, block>>>(A, B, C, M, N, K);
}
