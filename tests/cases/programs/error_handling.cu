// Makes an impossible allocation and an oversized launch on purpose, prints the errors and goes on.
#include <stdio.h>

__global__ void fill(int *v, int n)
{
    if (threadIdx.x < n) v[threadIdx.x] = 10 * threadIdx.x;
}

void show(const char *what, cudaError_t e)
{
    printf("%-12s %s (%d): %s\n", what, cudaGetErrorName(e), (int)e, cudaGetErrorString(e));
}

int main()
{
    void *huge = NULL;
    show("huge malloc", cudaMalloc(&huge, (size_t)1 << 50));
    show("last error", cudaGetLastError());
    int *d, h[8];
    show("malloc", cudaMalloc(&d, sizeof h));
    fill<<<1, 2048>>>(d, 8);
    show("peek", cudaPeekAtLastError());
    show("get", cudaGetLastError());
    show("get again", cudaGetLastError());
    fill<<<1, 32>>>(d, 8);
    show("good launch", cudaDeviceSynchronize());
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
    printf("h[7] = %d\n", h[7]);
    cudaFree(d);
    return 0;
}
