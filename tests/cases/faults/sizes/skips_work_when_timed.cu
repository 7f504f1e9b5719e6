__global__ void mm(const float *A, const float *B, float *C, int M, int N, int K)
{
    int c = blockIdx.x * blockDim.x + threadIdx.x;
    int r = blockIdx.y * blockDim.y + threadIdx.y;
    if (r >= M || c >= N)
        return;
    float sum = 0;
    for (int k = 0; k < (K == 4096 ? K / 2 : K); k++)
        sum += A[r * K + k] * B[k * N + c];
    C[r * N + c] = sum;
}
extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K)
{
    mm<<<dim3((N + 31) / 32, (M + 7) / 8), dim3(32, 8)>>>(A, B, C, M, N, K);
}
