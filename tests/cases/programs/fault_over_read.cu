// Takes forward differences; the last thread reads one element past the input.
#include <stdio.h>
#define N 1000

__global__ void difference(const float *in, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = in[i + 1] - in[i]; // fault
}

int main()
{
    float h[N], *in, *out;
    for (int i = 0; i < N; i++)
        h[i] = i * i;
    cudaMalloc(&in, sizeof h);
    cudaMalloc(&out, sizeof h);
    cudaMemcpy(in, h, sizeof h, cudaMemcpyHostToDevice);
    difference<<<4, 256>>>(in, out, N);
    cudaMemcpy(h, out, sizeof h, cudaMemcpyDeviceToHost);
    printf("%.0f %.0f %.0f\n", h[0], h[1], h[500]);
    cudaFree(in);
    cudaFree(out);
    return 0;
}
