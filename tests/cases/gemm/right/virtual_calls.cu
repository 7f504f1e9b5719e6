// The operands are read through a virtual function.
struct Line {
    __device__ virtual float at(int k) const = 0;
};

struct Row : Line {
    const float *first;
    __device__ Row(const float *first) : first(first) {}
    __device__ float at(int k) const override { return first[k]; }
};

struct Column : Line {
    const float *first;
    int stride;
    __device__ Column(const float *first, int stride) : first(first), stride(stride) {}
    __device__ float at(int k) const override { return first[k * stride]; }
};

__device__ __noinline__ float dot(const Line &a, const Line &b, int K) {
    float sum = 0.0f;
    for (int k = 0; k < K; ++k) sum += a.at(k) * b.at(k);
    return sum;
}

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < M && col < N) C[row * N + col] = dot(Row(A + row * K), Column(B + col, N), K);
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16);
    gemm<<<grid, block>>>(A, B, C, M, N, K);
}
