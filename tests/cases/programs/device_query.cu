// Prints the device's limits and a kernel's attributes and occupancy, then launches with the suggested size.
#include <stdio.h>

__global__ void staged(int *v, int n) {
    __shared__ int s[1024];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    s[blockDim.x - 1 - threadIdx.x] = 2 * i;
    __syncthreads();
    if (i < n) v[i] = s[blockDim.x - 1 - threadIdx.x];
}

int main() {
    int count = 0, value, blocks, minGrid, threads;
    cudaGetDeviceCount(&count);
    if (count == 0) return 1;
    cudaDeviceProp p;
    cudaGetDeviceProperties(&p, 0);
    printf("compute capability %d.%d, %d SMs, warp size %d\n", p.major, p.minor, p.multiProcessorCount, p.warpSize);
    printf("threads: %d per block, %d per SM\n", p.maxThreadsPerBlock, p.maxThreadsPerMultiProcessor);
    printf("block %d x %d x %d\n", p.maxThreadsDim[0], p.maxThreadsDim[1], p.maxThreadsDim[2]);
    printf("grid %d x %d x %d\n", p.maxGridSize[0], p.maxGridSize[1], p.maxGridSize[2]);
    printf("shared: %zu per block, %zu per SM\n", p.sharedMemPerBlock, p.sharedMemPerMultiprocessor);
    printf("constant %zu, registers %d, unified addressing %d\n", p.totalConstMem, p.regsPerBlock, p.unifiedAddressing);
    cudaDeviceGetAttribute(&value, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
    printf("shared with opt-in %d\n", value);
    cudaDeviceGetAttribute(&value, cudaDevAttrMaxBlocksPerMultiprocessor, 0);
    printf("blocks per SM %d\n", value);

    cudaFuncAttributes f;
    cudaFuncGetAttributes(&f, staged);
    printf("kernel: shared %zu, local %zu, max threads %d, binary %d\n", f.sharedSizeBytes, f.localSizeBytes, f.maxThreadsPerBlock, f.binaryVersion);
    for (int size = 64; size <= 1024; size *= 4) {
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, staged, size, 0);
        printf("%4d threads: %d blocks per SM", size, blocks);
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, staged, size, 32768);
        printf(", %d with 32 KiB more\n", blocks);
    }
    cudaOccupancyMaxPotentialBlockSize(&minGrid, &threads, staged, 0, 0);
    int *d, n = 3000;
    cudaMalloc(&d, n * sizeof(int));
    staged<<<(n + threads - 1) / threads, threads>>>(d, n);
    cudaMemcpy(&value, d + n - 1, sizeof(int), cudaMemcpyDeviceToHost);
    printf("suggested %d blocks of %d; last value %d\n", minGrid, threads, value);
    cudaFree(d);
}
