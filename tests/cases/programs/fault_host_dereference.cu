// Computes cubes on the GPU, then reads the device pointer on the host instead of copying back.
#include <stdio.h>
#define N 32

__global__ void cubes(int *out)
{
    int i = threadIdx.x;
    out[i] = i * i * i;
}

int main()
{
    int *d_out;
    cudaMalloc((void **)&d_out, N * sizeof(int));
    cubes<<<1, N>>>(d_out);
    cudaDeviceSynchronize();
    printf("kernel finished\n");
    fflush(stdout);

    for (int i = 0; i < N; i++) {
        int value = d_out[i]; // fault
        printf("%d cubed is %d\n", i, value);
    }
    cudaFree(d_out);
    return 0;
}
