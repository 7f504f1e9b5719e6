// My tiled product.
static constexpr unsigned EDGE = 32;
__device__ __forceinline__ float inner(float (*p)[EDGE], float (*q)[EDGE], float start) {
    int z = 0;
    while (EDGE > z) {
        start = start + q[z][threadIdx.x] * p[threadIdx.y][z];
        z += 1;
    }
    return start;
}
__global__ void product(int rows, int cols, int depth, const float *lhs, const float *rhs, float *out) {
    float running = 0.0f;
    const int c = threadIdx.x + blockDim.x * blockIdx.x;
    const int r = threadIdx.y + blockDim.y * blockIdx.y;
    __shared__ float second[EDGE][EDGE];
    __shared__ float first[EDGE][EDGE];
    const int phases = (depth + EDGE - 1) / EDGE;
    for (int phase = 0; phases > phase; ++phase) {
        const int down = threadIdx.y + EDGE * phase, across = threadIdx.x + EDGE * phase;
        second[threadIdx.y][threadIdx.x] = cols > c && depth > down ? rhs[c + cols * down] : 0.0f;
        first[threadIdx.y][threadIdx.x] = depth > across && rows > r ? lhs[across + depth * r] : 0.0f;
        __syncthreads();
        running = inner(first, second, running);
        __syncthreads();
    }
    if (cols > c && rows > r) {
        out[c + cols * r] = running;
    }
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(EDGE, EDGE);
    dim3 grid((N + EDGE - 1) / EDGE, (M + EDGE - 1) / EDGE);
    product<<<grid, block>>>(M, N, K, A, B, C);
}
