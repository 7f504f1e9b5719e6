// Updates an array in one stream and reads it in another, with nothing to order the two.
#include <stdio.h>
#define N 2048

__global__ void produce(int *v) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    v[i] = i;
}

__global__ void consume(const int *v, int *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = 2 * v[i]; // fault
}

int main() {
    int *v, *out, last;
    cudaMalloc(&v, N * sizeof(int));
    cudaMalloc(&out, N * sizeof(int));
    cudaMemset(v, 0, N * sizeof(int));
    cudaDeviceSynchronize();
    cudaStream_t a, b;
    cudaStreamCreate(&a);
    cudaStreamCreate(&b);
    produce<<<N / 256, 256, 0, a>>>(v);
    consume<<<N / 256, 256, 0, b>>>(v, out);
    cudaDeviceSynchronize();
    cudaMemcpy(&last, out + N - 1, sizeof(int), cudaMemcpyDeviceToHost);
    printf("last = %d\n", last);
    cudaStreamDestroy(a); cudaStreamDestroy(b);
    cudaFree(v); cudaFree(out);
}
