// Eight lanes share a cell, and add up by shuffles.
__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    int cell = (blockIdx.x * blockDim.x + threadIdx.x) / 8, part = threadIdx.x % 8;
    unsigned mask = __ballot_sync(0xffffffff, cell < M * N);
    if (cell < M * N) {
        float sum = 0.0f;
        for (int k = part; k < K; k += 8)
            sum += A[cell / N * K + k] * B[k * N + cell % N];
        for (int offset = 4; offset > 0; offset /= 2)
            sum += __shfl_down_sync(mask, sum, offset, 8);
        if (part == 0) C[cell] = sum;
    }
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    gemm<<<(M * N + 31) / 32, 256>>>(A, B, C, M, N, K);
}
