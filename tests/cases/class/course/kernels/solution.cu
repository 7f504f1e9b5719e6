/* The provided solution: a warp for each row. */
__device__ float dot(const float *row, const float *column, int count, int stride)
{
    float sum = 0.0f;
    for (int k = 0; k < count; k++)
        sum += row[k] * column[k * stride];
    return sum;
}

__global__ void rows(const float *A, const float *B, float *C, int N, int K)
{
    for (int col = threadIdx.x; col < N; col += blockDim.x)
        C[blockIdx.x * N + col] = dot(A + blockIdx.x * K, B + col, K, N);
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K)
{
    rows<<<M, 32>>>(A, B, C, N, K);
}
