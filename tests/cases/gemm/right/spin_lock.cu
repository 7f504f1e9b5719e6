// Blocks take a lock on a tile before adding to it.
__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K, int *locks) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    bool inside = row < M && col < N, leads = threadIdx.x == 0 && threadIdx.y == 0;
    float sum = 0.0f;
    for (int k = blockIdx.z; inside && k < K; k += gridDim.z)
        sum += A[row * K + k] * B[k * N + col];
    int *lock = &locks[blockIdx.y * gridDim.x + blockIdx.x];
    if (leads) {
        while (atomicCAS(lock, 0, 1) != 0) __nanosleep(20);
        __threadfence();
    }
    __syncthreads();
    if (inside) C[row * N + col] += sum;
    __threadfence();
    __syncthreads();
    if (leads) atomicExch(lock, 0);
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16, 2);
    int *locks;
    cudaMalloc((void **)&locks, sizeof(int) * grid.x * grid.y);
    cudaMemset(locks, 0, sizeof(int) * grid.x * grid.y);
    cudaMemset(C, 0, sizeof(float) * M * N);
    gemm<<<grid, block>>>(A, B, C, M, N, K, locks);
    cudaFree(locks);
}
