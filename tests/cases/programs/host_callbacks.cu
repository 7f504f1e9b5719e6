// Runs host functions between the kernels of a stream, using both callback interfaces.
#include <stdio.h>
#define N 64

__global__ void triple(int *v) { v[threadIdx.x] *= 3; }

void CUDART_CB addOne(void *data) {
    int *v = (int *)data;
    printf("host function sees %d\n", v[N - 1]);
    for (int i = 0; i < N; i++) v[i]++;
}

void CUDART_CB report(cudaStream_t, cudaError_t status, void *data) {
    printf("callback sees %d with status %d\n", ((int *)data)[N - 1], (int)status);
}

int main() {
    int *h, *d;
    cudaMallocHost(&h, N * sizeof(int));
    cudaMalloc(&d, N * sizeof(int));
    for (int i = 0; i < N; i++) h[i] = i;
    cudaStream_t s;
    cudaStreamCreate(&s);
    for (int round = 0; round < 2; round++) {
        cudaMemcpyAsync(d, h, N * sizeof(int), cudaMemcpyHostToDevice, s);
        triple<<<1, N, 0, s>>>(d);
        cudaMemcpyAsync(h, d, N * sizeof(int), cudaMemcpyDeviceToHost, s);
        cudaLaunchHostFunc(s, addOne, h);
    }
    cudaStreamAddCallback(s, report, h, 0);
    cudaStreamSynchronize(s);
    printf("main sees %d and %d\n", h[0], h[N - 1]);
    cudaStreamDestroy(s);
    cudaFreeHost(h);
    cudaFree(d);
}
