// Double-precision matrix cores, through inline PTX.
__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    int group = threadIdx.x / 4, member = threadIdx.x % 4;
    int row = blockIdx.y * 8 + group, col0 = blockIdx.x * 8;
    double sums[2] = {0.0, 0.0};
    for (int k = member; k - member < K; k += 4) {
        double a = row < M && k < K ? A[row * K + k] : 0.0f;
        double b = k < K && col0 + group < N ? B[k * N + col0 + group] : 0.0f;
        asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                     : "+d"(sums[0]), "+d"(sums[1]) : "d"(a), "d"(b));
    }
    for (int i = 0; i < 2; ++i)
        if (row < M && col0 + 2 * member + i < N) C[row * N + col0 + 2 * member + i] = sums[i];
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    gemm<<<dim3((N + 7) / 8, (M + 7) / 8), 32>>>(A, B, C, M, N, K);
}
