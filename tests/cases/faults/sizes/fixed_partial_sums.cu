__device__ float partial[4096];
__device__ float block_sum(float value)
{
    __shared__ float sums[256];
    sums[threadIdx.x] = value;
    for (int half = 128; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    return threadIdx.x == 0 ? sums[0] : 0;
}
__global__ void products(const float *a, const float *b, int n)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float sum = block_sum(i < n ? a[i] * b[i] : 0);
    if (threadIdx.x == 0)
        partial[blockIdx.x] = sum;
}
__global__ void total(float *result, int count)
{
    float sum = 0;
    for (int i = threadIdx.x; i < count; i += 256)
        sum += partial[i];
    sum = block_sum(sum);
    if (threadIdx.x == 0)
        *result = sum;
}
extern "C" void solve(const float *a, const float *b, float *result, int n)
{
    int blocks = (n + 255) / 256;
    products<<<blocks, 256>>>(a, b, n);
    total<<<1, 256>>>(result, blocks);
}
