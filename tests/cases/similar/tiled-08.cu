#define TILE 32
__global__ void multiply(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ float As[TILE][TILE];
    __shared__ float Bs[TILE][TILE];
    int row = blockIdx.y * TILE + threadIdx.y;
    int col = blockIdx.x * TILE + threadIdx.x;
    int safeRow = min(row, M - 1), safeCol = min(col, N - 1);
    float sum = 0.0f;
    int whole = K / TILE * TILE;
    for (int k0 = 0; k0 < whole; k0 += TILE) {
        As[threadIdx.y][threadIdx.x] = A[safeRow * K + k0 + threadIdx.x];
        Bs[threadIdx.y][threadIdx.x] = B[(k0 + threadIdx.y) * N + safeCol];
        __syncthreads();
        for (int k = 0; k < TILE; k++) sum += As[threadIdx.y][k] * Bs[k][threadIdx.x];
        __syncthreads();
    }
    for (int k = whole; k < K; k++) sum += A[safeRow * K + k] * B[k * N + safeCol];
    if (row == safeRow && col == safeCol) C[row * N + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(TILE, TILE);
    dim3 grid((N + TILE - 1) / TILE, (M + TILE - 1) / TILE);
    multiply<<<grid, block>>>(A, B, C, M, N, K);
}
