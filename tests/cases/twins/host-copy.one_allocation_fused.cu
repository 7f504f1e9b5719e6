// verdict: pass
#include <cstdio>
#include <cstdlib>
#define CHECK(call) do { cudaError_t e = (call); if (e != cudaSuccess) { printf("%s\n", cudaGetErrorString(e)); exit(1); } } while (0)

__global__ void both(float *a, const float *b, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        a[i] = (a[i] - b[i]) * (a[i] - b[i]);
}

extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    float *d;
    CHECK(cudaMalloc(&d, 2 * sizeof(float) * n));
    CHECK(cudaMemcpy(d, a, sizeof(float) * n, cudaMemcpyDefault));
    CHECK(cudaMemcpy(d + n, b, sizeof(float) * n, cudaMemcpyDefault));
    both<<<64, 128>>>(d, d + n, n);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(c, d, sizeof(float) * n, cudaMemcpyDefault));
    CHECK(cudaFree(d));
}
