// Adds an array into a total that was allocated but never set to zero.
#include <stdio.h>
#include <stdlib.h>

__global__ void total(const int *v, int n, int *sum)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(sum, v[i]); // fault
}

int main()
{
    int n = 2000, sum, *d_v, *d_sum;
    int *v = (int *)malloc(n * sizeof(int));
    for (int i = 0; i < n; i++)
        v[i] = i % 10;
    cudaMalloc(&d_v, n * sizeof(int));
    cudaMalloc(&d_sum, sizeof(int));
    cudaMemcpy(d_v, v, n * sizeof(int), cudaMemcpyHostToDevice);
    total<<<(n + 255) / 256, 256>>>(d_v, n, d_sum);
    cudaMemcpy(&sum, d_sum, sizeof(int), cudaMemcpyDeviceToHost);
    printf("sum = %d\n", sum);
    cudaFree(d_v);
    cudaFree(d_sum);
    free(v);
    return 0;
}
