// The usual compare-and-swap loop, whose first guess is a plain read.
__device__ void add(float *cell, float value) {
    int *bits = (int *)cell, seen = *bits, assumed;
    do {
        assumed = seen;
        seen = atomicCAS(bits, assumed, __float_as_int(__int_as_float(assumed) + value));
    } while (seen != assumed);
}

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= M || col >= N) return;
    float sum = 0.0f;
    for (int k = blockIdx.z; k < K; k += gridDim.z)
        sum += A[row * K + k] * B[k * N + col];
    add(&C[row * N + col], sum);
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    cudaMemset(C, 0, sizeof(float) * M * N);
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16, 2);
    gemm<<<grid, block>>>(A, B, C, M, N, K);
}
