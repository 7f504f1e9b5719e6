#include <cooperative_groups.h>
__device__ float part[2048];
__global__ void dot(const float *a, const float *b, float *result, int n)
{
    auto grid = cooperative_groups::this_grid();
    __shared__ float s;
    if (threadIdx.x == 0)
        s = 0;
    __syncthreads();
    float v = 0;
    for (int i = grid.thread_rank(); i < n; i += grid.size())
        v += a[i] * b[i];
    for (int o = 16; o; o /= 2)
        v += __shfl_down_sync(~0u, v, o);
    if (threadIdx.x % 32 == 0)
        atomicAdd(&s, v);
    __syncthreads();
    if (threadIdx.x == 0)
        part[blockIdx.x] = s;
    grid.sync();
    if (grid.thread_rank() == 0) {
        float total = 0;
        for (int k = 0; k < gridDim.x; k++)
            total += part[k];
        *result = total;
    }
}
extern "C" void solve(const float *a, const float *b, float *result, int n)
{
    void *arguments[] = { &a, &b, &result, &n };
    cudaLaunchCooperativeKernel((void *)dot, 64, 256, arguments);
}
