// Finds the sum and the maximum of two million integers with warp shuffles and atomics.
#include <stdio.h>
#include <stdlib.h>

struct Result { unsigned long long sum; int max; int warps; };

__global__ void reduce(const int4 *in, int n4, Result *r)
{
    int sum = 0, top = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n4; i += gridDim.x * blockDim.x) {
        int4 v = in[i];
        sum += v.x + v.y + v.z + v.w;
        top = max(top, max(max(v.x, v.y), max(v.z, v.w)));
    }
    for (int d = warpSize / 2; d > 0; d /= 2) {
        sum += __shfl_down_sync(0xffffffff, sum, d);
        top = max(top, __shfl_xor_sync(0xffffffff, top, d));
    }
    if (threadIdx.x % warpSize == 0) {
        atomicAdd(&r->sum, (unsigned long long)sum);
        atomicMax(&r->max, top);
        atomicAdd(&r->warps, 1);
    }
}

int main()
{
    const int n = 1 << 21;
    int *h = (int *)malloc(n * sizeof(int)), *d;
    long long expected = 0;
    for (int i = 0; i < n; i++) expected += h[i] = (i * 2654435761u) % 10007;
    Result r, *d_r;
    cudaMalloc(&d, n * sizeof(int));
    cudaMalloc(&d_r, sizeof(Result));
    cudaMemset(d_r, 0, sizeof(Result));
    cudaMemcpy(d, h, n * sizeof(int), cudaMemcpyHostToDevice);
    reduce<<<64, 256>>>((int4 *)d, n / 4, d_r);
    cudaMemcpy(&r, d_r, sizeof r, cudaMemcpyDeviceToHost);
    printf("GPU sum %llu, CPU sum %lld, max %d, from %d warps\n", r.sum, expected, r.max, r.warps);
    cudaFree(d); cudaFree(d_r); free(h);
    return 0;
}
