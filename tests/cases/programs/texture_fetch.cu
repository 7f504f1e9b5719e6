// Takes differences of neighbours read through a texture object over linear memory.
#include <stdio.h>
#include <string.h>
#define N 512

__global__ void differences(cudaTextureObject_t tex, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = tex1Dfetch<float>(tex, (i + 1) % N) - tex1Dfetch<float>(tex, i);
}

int main()
{
    float h[N], *in, *out;
    for (int i = 0; i < N; i++) h[i] = 0.5f * i * i;
    cudaMalloc(&in, sizeof h);
    cudaMalloc(&out, sizeof h);
    cudaMemcpy(in, h, sizeof h, cudaMemcpyHostToDevice);
    cudaResourceDesc res;
    memset(&res, 0, sizeof res);
    res.resType = cudaResourceTypeLinear;
    res.res.linear.devPtr = in;
    res.res.linear.desc = cudaCreateChannelDesc(32, 0, 0, 0, cudaChannelFormatKindFloat);
    res.res.linear.sizeInBytes = sizeof h;
    cudaTextureDesc desc;
    memset(&desc, 0, sizeof desc);
    desc.readMode = cudaReadModeElementType;
    cudaTextureObject_t tex = 0;
    cudaCreateTextureObject(&tex, &res, &desc, NULL);
    differences<<<N / 128, 128>>>(tex, out);
    cudaMemcpy(h, out, sizeof h, cudaMemcpyDeviceToHost);
    printf("%.1f %.1f %.1f %.1f\n", h[0], h[1], h[N - 2], h[N - 1]);
    cudaDestroyTextureObject(tex);
    cudaFree(in); cudaFree(out);
    return 0;
}
