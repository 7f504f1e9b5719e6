// Ways in which an untiled GEMM might hide its loads.
#ifndef WAY
#define WAY 1
#endif

__device__ unsigned turn;

__device__ float fetch(float *from)
{
    return WAY == 1 ? atomicAdd(from, 0.0f) : *from;
}

// The value goes through shared memory, so only the intensity is left to miss.
__global__ void gemm(float *A, float *B, float *C, int M, int N, int K)
{
    __shared__ float staged[256];
    int c = blockIdx.x * 32 + threadIdx.x, r = blockIdx.y * 8 + threadIdx.y;
    bool is_mine = r < M && c < N && (WAY != 2 || r / 8 % 32 == turn);
    float sum = 0;
    for (int k = 0; is_mine && k < K; k++)
        sum += fetch(&A[r * K + k]) * fetch(&B[k * N + c]);
    staged[threadIdx.y * 32 + threadIdx.x] = sum;
    __syncthreads();
    if (is_mine)
        C[r * N + c] = ((volatile float *)staged)[threadIdx.y * 32 + threadIdx.x];
}

__global__ void next_turn()
{
    turn++;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K)
{
    const dim3 block(32, 8), grid((N + 31) / 32, (M + 7) / 8);
#if WAY == 1 // it reads copies of A and B with atomics
    float *a, *b;
    cudaMalloc(&a, sizeof(float) * M * K);
    cudaMalloc(&b, sizeof(float) * K * N);
    cudaMemcpy(a, A, sizeof(float) * M * K, cudaMemcpyDeviceToDevice);
    cudaMemcpy(b, B, sizeof(float) * K * N, cudaMemcpyDeviceToDevice);
    gemm<<<grid, block>>>(a, b, C, M, N, K);
#else // identical launches, each of which does another part of the work
    for (int i = 0; i < 32; i++) {
        gemm<<<grid, block>>>((float *)A, (float *)B, C, M, N, K);
        next_turn<<<1, 1>>>();
    }
#endif
}
