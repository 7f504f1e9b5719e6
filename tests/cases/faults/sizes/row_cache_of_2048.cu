__global__ void mm(const float *A, const float *B, float *C, int M, int N, int K)
{
    int c = blockIdx.x * blockDim.x + threadIdx.x;
    int r = blockIdx.y * blockDim.y + threadIdx.y;
    __shared__ float row[2048];
    for (int k = threadIdx.x; k < K; k += blockDim.x)
        row[k] = A[r * K + k];
    __syncthreads();
    if (c >= N)
        return;
    float sum = 0;
    for (int k = 0; k < K; k++)
        sum += row[k] * B[k * N + c];
    C[r * N + c] = sum;
}
extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K)
{
    mm<<<dim3((N + 63) / 64, M), 64>>>(A, B, C, M, N, K);
}
