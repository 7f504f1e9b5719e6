// Allocates and frees scratch arrays in stream order, keeping them in the default pool.
#include <cstdint>
#include <cstdio>

__global__ void fill(int *v, int n, int step) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) v[i] = i * step;
}

__global__ void total(const int *v, int n, int *sum) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd(sum, v[i]);
}

int main() {
    cudaStream_t s;
    cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking);
    cudaMemPool_t pool;
    cudaDeviceGetDefaultMemPool(&pool, 0);
    uint64_t keep = UINT64_MAX;
    cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep);
    int *dSums, sums[3];
    cudaMallocAsync(&dSums, sizeof sums, s);
    cudaMemsetAsync(dSums, 0, sizeof sums, s);
    for (int k = 0; k < 3; k++) {
        int n = 300 * (k + 1), *scratch;
        cudaMallocAsync(&scratch, n * sizeof(int), s);
        fill<<<(n + 127) / 128, 128, 0, s>>>(scratch, n, k + 1);
        total<<<(n + 127) / 128, 128, 0, s>>>(scratch, n, dSums + k);
        cudaFreeAsync(scratch, s);
    }
    cudaMemcpyAsync(sums, dSums, sizeof sums, cudaMemcpyDeviceToHost, s);
    cudaFreeAsync(dSums, s);
    cudaStreamSynchronize(s);
    printf("sums: %d %d %d\n", sums[0], sums[1], sums[2]);
    cudaStreamDestroy(s);
}
