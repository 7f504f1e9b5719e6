#define TILE_DIM 16
__global__ void MatMul(const float *A, const float *B, float *C, int ARows, int BCols, int ACols) {
    float CValue = 0;
    int Row = blockIdx.y * TILE_DIM + threadIdx.y;
    int Col = blockIdx.x * TILE_DIM + threadIdx.x;
    __shared__ float As[TILE_DIM][TILE_DIM];
    __shared__ float Bs[TILE_DIM][TILE_DIM];
    for (int k = 0; k < ceilf(ACols / (float)TILE_DIM); k++) {
        if (k * TILE_DIM + threadIdx.x >= ACols || Row >= ARows) {
            As[threadIdx.y][threadIdx.x] = 0.0;
        } else {
            As[threadIdx.y][threadIdx.x] = A[Row * ACols + k * TILE_DIM + threadIdx.x];
        }
        if (k * TILE_DIM + threadIdx.y >= ACols || Col >= BCols) {
            Bs[threadIdx.y][threadIdx.x] = 0.0;
        } else {
            Bs[threadIdx.y][threadIdx.x] = B[(k * TILE_DIM + threadIdx.y) * BCols + Col];
        }
        __syncthreads();
        for (int n = 0; n < TILE_DIM; ++n) CValue += As[threadIdx.y][n] * Bs[n][threadIdx.x];
        __syncthreads();
    }
    if (Row < ARows && Col < BCols)
        C[(blockIdx.y * blockDim.y + threadIdx.y) * BCols + blockIdx.x * blockDim.x + threadIdx.x] = CValue;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(TILE_DIM, TILE_DIM);
    dim3 grid((N + TILE_DIM - 1) / TILE_DIM, (M + TILE_DIM - 1) / TILE_DIM);
    MatMul<<<grid, block>>>(A, B, C, M, N, K);
}
