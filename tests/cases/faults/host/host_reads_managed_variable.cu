__managed__ float total;
__global__ void dot(const float *a, const float *b, int n)
{
    __shared__ float part[256];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    part[t] = i < n ? a[i] * b[i] : 0.0f;
    __syncthreads();
    for (int h = 128; h > 0; h /= 2) {
        if (t < h)
            part[t] += part[t + h];
        __syncthreads();
    }
    if (t == 0)
        atomicAdd(&total, part[0]);
}
extern "C" void solve(const float *a, const float *b, float *result, int n)
{
    total = 0;
    dot<<<(n + 255) / 256, 256>>>(a, b, n);
    cudaDeviceSynchronize();
    const float sum = total;
    cudaMemcpy(result, &sum, sizeof sum, cudaMemcpyHostToDevice);
}
