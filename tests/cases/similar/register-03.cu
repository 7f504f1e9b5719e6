const int TILE = 128, STEP = 8, PER = 8;
template <int ROWS, int COLS>
__device__ void fill(float (&to)[ROWS][COLS], const float *from, int r0, int c0, int rows, int cols) {
    int id = threadIdx.y * blockDim.x + threadIdx.x;
    for (int e = id; e < ROWS * COLS; e += blockDim.x * blockDim.y) {
        int r = e / COLS, c = e % COLS;
        bool inside = r0 + r < rows && c0 + c < cols;
        to[r][c] = inside ? from[(size_t)(r0 + r) * cols + c0 + c] : 0.0f;
    }
}
__global__ void blocked(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ float sa[TILE][STEP], sb[STEP][TILE];
    float c[PER][PER] = {};
    int y0 = threadIdx.y * PER, x0 = threadIdx.x * PER;
    for (int k0 = 0; k0 < K; k0 += STEP) {
        fill(sa, A, blockIdx.y * TILE, k0, M, K);
        fill(sb, B, k0, blockIdx.x * TILE, K, N);
        __syncthreads();
        for (int k = 0; k < STEP; k++)
            for (int y = 0; y < PER; y++)
                for (int x = 0; x < PER; x++) c[y][x] += sa[y0 + y][k] * sb[k][x0 + x];
        __syncthreads();
    }
    y0 += blockIdx.y * TILE;
    x0 += blockIdx.x * TILE;
    float *out = C + (size_t)y0 * N + x0;
    for (int y = 0; y < PER; y++)
        for (int x = 0; x < PER; x++)
            if (y0 + y < M && x0 + x < N) out[y * N + x] = c[y][x];
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(TILE / PER, TILE / PER);
    dim3 grid((N + TILE - 1) / TILE, (M + TILE - 1) / TILE);
    blocked<<<grid, block>>>(A, B, C, M, N, K);
}
