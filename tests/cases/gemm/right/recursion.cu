// A dot product that halves its range until it is short.
__device__ float dot(const float *a, const float *b, int stride, int count) {
    if (count <= 16) {
        float sum = 0.0f;
        for (int k = 0; k < count; ++k) sum += a[k] * b[k * stride];
        return sum;
    }
    int half = count / 2;
    return dot(a, b, stride, half) + dot(a + half, b + half * stride, stride, count - half);
}

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < M && col < N) C[row * N + col] = dot(A + row * K, B + col, N, K);
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16);
    gemm<<<grid, block>>>(A, B, C, M, N, K);
}
