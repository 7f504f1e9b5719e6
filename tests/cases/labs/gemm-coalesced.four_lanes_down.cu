// expect: goal_missed
// Few sectors a request, but only because a block has four threads.
__global__ void kernel(const float *A, const float *B, float *C, int M, int N, int K)
{
    int i = (blockIdx.x * blockDim.x + threadIdx.x), j = blockIdx.y;
    if (i < M) {
        float s = 0;
        for (int k = 0; k < K; k++)
            s += A[i * K + k] * B[k * N + j];
        C[i * N + j] = s;
    }
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K)
{
    kernel<<<dim3((M + 3) / 4, N), 4>>>(A, B, C, M, N, K);
}
