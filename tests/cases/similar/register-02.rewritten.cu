#define SPAN 128
#define SLICE 16
#define EACH 8
#define LANES (SPAN / EACH)
__device__ void accumulate(float (&s)[EACH][EACH], float (*L)[SPAN + 1], float (*R)[SPAN]) {
    for (int d = 0; d < SLICE; ++d) {
        float right[EACH];
        for (int j = 0; j < EACH; ++j) right[j] = R[d][LANES * j + threadIdx.x];
        for (int i = 0; i < EACH; ++i)
            for (int j = 0; j < EACH; ++j) s[i][j] = s[i][j] + right[j] * L[d][LANES * i + threadIdx.y];
    }
}
__global__ void my_gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ float R[SLICE][SPAN];
    __shared__ float L[SLICE][SPAN + 1];
    const int left = blockIdx.x * SPAN, top = blockIdx.y * SPAN;
    float s[EACH][EACH] = {};
    int slice = 0;
    while (slice < (K + SLICE - 1) / SLICE) {
        for (int i = 0; i < EACH; ++i) {
            const int across = LANES * i + threadIdx.x, down = LANES * i + threadIdx.y;
            float fromB = 0.0f, fromA = 0.0f;
            if (K > slice * SLICE + threadIdx.y && N > left + across)
                fromB = B[left + across + N * (threadIdx.y + slice * SLICE)];
            if (K > slice * SLICE + threadIdx.x && M > top + down)
                fromA = A[K * (top + down) + threadIdx.x + slice * SLICE];
            R[threadIdx.y][across] = fromB;
            L[threadIdx.x][down] = fromA;
        }
        __syncthreads();
        accumulate(s, L, R);
        __syncthreads();
        ++slice;
    }
    for (int i = 0; i < EACH; ++i) {
        const int r = LANES * i + top + threadIdx.y;
        if (M <= r) break;
        for (int j = 0; j < EACH; ++j)
            if (N > left + threadIdx.x + j * LANES) C[left + threadIdx.x + j * LANES + r * N] = s[i][j];
    }
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(LANES, LANES);
    dim3 grid((N + SPAN - 1) / SPAN, (M + SPAN - 1) / SPAN);
    my_gemm<<<grid, block>>>(A, B, C, M, N, K);
}
