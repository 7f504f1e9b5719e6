#define W 16
__global__ void kernel(const float *A, const float *B, float *C, int M, int N, int K) {
    __shared__ float sA[W][W];
    __shared__ float sB[W][W];
    int x = threadIdx.x + blockIdx.x * blockDim.x;
    int y = threadIdx.y + blockIdx.y * blockDim.y;
    bool rowOk = y < M;
    bool colOk = x < N;
    float result = 0;
    int offset = 0;
    while (offset < K) {
        int count = min(W, K - offset);
        if (rowOk && threadIdx.x < count) sA[threadIdx.y][threadIdx.x] = A[y * K + offset + threadIdx.x];
        if (colOk && threadIdx.y < count) sB[threadIdx.y][threadIdx.x] = B[(offset + threadIdx.y) * N + x];
        __syncthreads();
        if (rowOk && colOk) {
            for (int i = 0; i < count; i++) result = result + sA[threadIdx.y][i] * sB[i][threadIdx.x];
        }
        __syncthreads();
        offset += W;
    }
    if (rowOk && colOk) C[y * N + x] = result;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(W, W);
    dim3 grid((N + W - 1) / W, (M + W - 1) / W);
    kernel<<<grid, block>>>(A, B, C, M, N, K);
}
