#define TS 16
__global__ void mm(const float *a, const float *b, float *c, int m, int n, int k) {
    __shared__ float ta[TS][TS], tb[TS][TS];
    int i = blockIdx.y * blockDim.y + threadIdx.y;
    int j = blockIdx.x * blockDim.x + threadIdx.x;
    int numTiles = (k + TS - 1) / TS;
    float acc = 0.f;
    for (int t = 0; t < numTiles; t++) {
        int aCol = t * TS + threadIdx.x;
        int bRow = t * TS + threadIdx.y;
        ta[threadIdx.y][threadIdx.x] = (i < m && aCol < k) ? a[i * k + aCol] : 0.f;
        tb[threadIdx.y][threadIdx.x] = (bRow < k && j < n) ? b[bRow * n + j] : 0.f;
        __syncthreads();
        for (int u = 0; u < TS; u++) acc += ta[threadIdx.y][u] * tb[u][threadIdx.x];
        __syncthreads();
    }
    if (i < m && j < n) c[i * n + j] = acc;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(TS, TS);
    dim3 grid((N + TS - 1) / TS, (M + TS - 1) / TS);
    mm<<<grid, block>>>(A, B, C, M, N, K);
}
