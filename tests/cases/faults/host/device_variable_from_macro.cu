#define ON_DEVICE(type, name) static __device__ type name
namespace sums {
ON_DEVICE(float, total);
}
using sums::total;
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
    dot<<<(n + 255) / 256, 256>>>(a, b, n);
    cudaMemcpy(result, &total, sizeof total, cudaMemcpyDefault);
}
