const int BS = 32;
__global__ void sgemm_shared(int M, int N, int K, const float *A, const float *B, float *C) {
    __shared__ float As[BS * BS];
    __shared__ float Bs[BS * BS];
    const int threadCol = threadIdx.x % BS;
    const int threadRow = threadIdx.x / BS;
    const int rowsLeft = M - blockIdx.y * BS, colsLeft = N - blockIdx.x * BS;
    A += blockIdx.y * BS * K;
    B += blockIdx.x * BS;
    C += blockIdx.y * BS * N + blockIdx.x * BS;
    float tmp = 0.0;
    for (int left = K; left > 0; left -= BS) {
        As[threadRow * BS + threadCol] = (threadRow < rowsLeft && threadCol < left) ? A[threadRow * K + threadCol] : 0.0f;
        Bs[threadRow * BS + threadCol] = (threadRow < left && threadCol < colsLeft) ? B[threadRow * N + threadCol] : 0.0f;
        __syncthreads();
        A += BS;
        B += BS * N;
        for (int dot = 0; dot < BS; dot++) {
            tmp += As[threadRow * BS + dot] * Bs[dot * BS + threadCol];
        }
        __syncthreads();
    }
    if (threadRow < rowsLeft && threadCol < colsLeft) C[threadRow * N + threadCol] = tmp;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(BS * BS);
    dim3 grid((N + BS - 1) / BS, (M + BS - 1) / BS);
    sgemm_shared<<<grid, block>>>(M, N, K, A, B, C);
}
