constexpr int TS = 128, DEPTH = 16, WPT = 8, RTS = TS / WPT;
__global__ void strided(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ float Asub[DEPTH][TS + 1];
    __shared__ float Bsub[DEPTH][TS];
    int tx = threadIdx.x, ty = threadIdx.y;
    int offM = TS * blockIdx.y, offN = TS * blockIdx.x;
    float acc[WPT][WPT];
    for (int u = 0; u < WPT; u++)
        for (int v = 0; v < WPT; v++) acc[u][v] = 0.0f;
    int tiles = (K + DEPTH - 1) / DEPTH;
    for (int t = 0; t < tiles; t++) {
        for (int u = 0; u < WPT; u++) {
            int m = ty + u * RTS, n = tx + u * RTS;
            float x = 0.0f, y = 0.0f;
            if (offM + m < M && t * DEPTH + tx < K) x = A[(offM + m) * K + t * DEPTH + tx];
            if (offN + n < N && t * DEPTH + ty < K) y = B[(t * DEPTH + ty) * N + offN + n];
            Asub[tx][m] = x;
            Bsub[ty][n] = y;
        }
        __syncthreads();
        for (int k = 0; k < DEPTH; k++) {
            float breg[WPT];
            for (int v = 0; v < WPT; v++) breg[v] = Bsub[k][tx + v * RTS];
            for (int u = 0; u < WPT; u++) {
                float areg = Asub[k][ty + u * RTS];
                for (int v = 0; v < WPT; v++) acc[u][v] += areg * breg[v];
            }
        }
        __syncthreads();
    }
    for (int u = 0; u < WPT; u++) {
        int row = offM + ty + u * RTS;
        if (row >= M) break;
        for (int v = 0; v < WPT; v++)
            if (offN + tx + v * RTS < N) C[row * N + offN + tx + v * RTS] = acc[u][v];
    }
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(RTS, RTS);
    dim3 grid((N + TS - 1) / TS, (M + TS - 1) / TS);
    strided<<<grid, block>>>(A, B, C, M, N, K);
}
