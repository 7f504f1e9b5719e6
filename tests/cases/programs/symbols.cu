// Evaluates a polynomial using only __device__ and __constant__ variables.
#include <stdio.h>

__constant__ int coefficient[4] = {1, 2, 3, 4};
__device__ int values[8];
__device__ unsigned calls = 100;

__global__ void evaluate()
{
    int x = threadIdx.x, y = 0;
    for (int k = 3; k >= 0; k--) y = y * x + coefficient[k];
    values[x] = y;
    atomicInc(&calls, 1000);
}

int main()
{
    int h[8], top = -1;
    evaluate<<<1, 8>>>();
    cudaMemcpyFromSymbol(h, values, sizeof h);
    printf("p(2) = %d, p(7) = %d\n", h[2], h[7]);

    cudaMemcpyToSymbol(coefficient, &top, sizeof top, 3 * sizeof(int));
    evaluate<<<1, 8>>>();
    void *address;
    size_t size;
    cudaGetSymbolAddress(&address, values);
    cudaGetSymbolSize(&size, values);
    cudaMemcpy(h, address, size, cudaMemcpyDeviceToHost);
    printf("q(2) = %d, q(7) = %d, from %zu bytes\n", h[2], h[7], size);

    unsigned n;
    cudaMemcpyFromSymbol(&n, calls, sizeof n);
    printf("counter = %u\n", n);
    return 0;
}
