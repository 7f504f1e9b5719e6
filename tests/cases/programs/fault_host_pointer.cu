// Doubles a vector, but gives the kernel the host's input instead of the device's copy.
#include <stdio.h>
#include <stdlib.h>

__global__ void twice(const float *in, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = 2 * in[i]; // fault
}

int main()
{
    int n = 500;
    size_t bytes = n * sizeof(float);
    float *h = (float *)malloc(bytes), *d_in, *d_out;
    for (int i = 0; i < n; i++) h[i] = i;
    cudaMalloc(&d_in, bytes);
    cudaMalloc(&d_out, bytes);
    cudaMemcpy(d_in, h, bytes, cudaMemcpyHostToDevice);
    twice<<<2, 256>>>(h, d_out, n);
    cudaError_t e = cudaDeviceSynchronize();
    if (e != cudaSuccess) {
        printf("kernel failed: %s\n", cudaGetErrorName(e));
        return 1;
    }
    cudaMemcpy(h, d_out, bytes, cudaMemcpyDeviceToHost);
    printf("h[10] = %.0f\n", h[10]);
    cudaFree(d_in); cudaFree(d_out); free(h);
    return 0;
}
