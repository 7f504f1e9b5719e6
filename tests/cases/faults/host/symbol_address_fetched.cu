__device__ float total;
__global__ void dot(const float *a, const float *b, float *out, int n)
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
        atomicAdd(out, part[0]);
}
extern "C" void solve(const float *a, const float *b, float *result, int n)
{
    float *sum;
    cudaGetSymbolAddress((void **)&sum, total);
    cudaMemset(sum, 0, sizeof(float));
    dot<<<(n + 255) / 256, 256>>>(a, b, sum, n);
    cudaMemcpyFromSymbol(result, total, sizeof(float), 0, cudaMemcpyDeviceToDevice);
}
