// Adds arrays in pinned, mapped and registered host memory, and asks what kind each pointer is.
#include <stdio.h>
#include <stdlib.h>
#define N 1024

__global__ void add(const int *a, const int *b, int *c) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    c[i] = a[i] + b[i];
}

void describe(const char *name, const void *p) {
    const char *kinds[] = {"unregistered", "host", "device", "managed"};
    cudaPointerAttributes at;
    if (cudaPointerGetAttributes(&at, p) != cudaSuccess) exit(1);
    printf("%-10s is %s memory\n", name, kinds[at.type]);
}

int main() {
    cudaSetDeviceFlags(cudaDeviceMapHost);
    size_t bytes = N * sizeof(int);
    int *pinned, *mapped, *device, *managed, *d_mapped, *d_plain;
    int *plain = (int *)aligned_alloc(4096, bytes);
    cudaMallocHost(&pinned, bytes);
    cudaHostAlloc(&mapped, bytes, cudaHostAllocMapped);
    cudaMalloc(&device, bytes);
    cudaMallocManaged(&managed, bytes);
    for (int i = 0; i < N; i++) { pinned[i] = i; plain[i] = 1000 - 3 * i; }
    describe("plain", plain);
    cudaHostRegister(plain, bytes, cudaHostRegisterMapped);
    describe("registered", plain);
    describe("pinned", pinned);
    describe("device", device + 10);
    describe("managed", managed);
    cudaHostGetDevicePointer(&d_mapped, mapped, 0);
    cudaHostGetDevicePointer(&d_plain, plain, 0);
    cudaMemcpy(device, pinned, bytes, cudaMemcpyHostToDevice);
    add<<<N / 256, 256>>>(device, d_plain, d_mapped);
    cudaDeviceSynchronize();
    int sum = 0;
    for (int i = 0; i < N; i++) sum += mapped[i];
    printf("first %d, last %d, sum %d\n", mapped[0], mapped[N - 1], sum);
    cudaHostUnregister(plain);
    free(plain);
    cudaFreeHost(pinned); cudaFreeHost(mapped); cudaFree(device); cudaFree(managed);
}
