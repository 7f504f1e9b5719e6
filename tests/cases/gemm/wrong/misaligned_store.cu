// expect: misaligned
// Only the start of a row of C is sure to be aligned, and not always that.
__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    int col = 4 * (blockIdx.x * blockDim.x + threadIdx.x), row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= M || col >= N) return;
    int count = min(4, N - col);
    float4 sums = make_float4(0, 0, 0, 0);
    for (int k = 0; k < K; ++k) {
        float4 b;
        if (N % 4 == 0)
            b = ((const float4 *)B)[(k * N + col) / 4];
        else
            for (int i = 0; i < count; ++i) (&b.x)[i] = B[k * N + col + i];
        float a = A[row * K + k];
        sums.x += a * b.x, sums.y += a * b.y, sums.z += a * b.z, sums.w += a * b.w;
    }
    if (count == 4)
        *(float4 *)&C[row * N + col] = sums;
    else
        memcpy(&C[row * N + col], &sums, count * sizeof(float));
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    gemm<<<dim3((N + 63) / 64, (M + 15) / 16), dim3(16, 16)>>>(A, B, C, M, N, K);
}
