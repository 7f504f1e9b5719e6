// Reverses an array inside 80 KiB of dynamic shared memory, after opting in to that much.
#include <cstdio>
#include <vector>

__global__ void reverse(int *v, int n) {
    extern __shared__ int buffer[];
    for (int i = threadIdx.x; i < n; i += blockDim.x) buffer[i] = v[i];
    __syncthreads();
    for (int i = threadIdx.x; i < n; i += blockDim.x) v[i] = buffer[n - 1 - i];
}

int main() {
    const int n = 20480, bytes = n * sizeof(int);
    std::vector<int> v(n);
    for (int i = 0; i < n; i++) v[i] = 3 * i;
    int *d;
    cudaMalloc(&d, bytes);
    cudaMemcpy(d, v.data(), bytes, cudaMemcpyHostToDevice);
    cudaError_t e = cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    printf("opt in to %d bytes: %s\n", bytes, cudaGetErrorName(e));
    cudaFuncSetCacheConfig(reverse, cudaFuncCachePreferShared);
    reverse<<<1, 512, bytes>>>(d, n);
    printf("launch: %s\n", cudaGetErrorName(cudaPeekAtLastError()));
    cudaMemcpy(v.data(), d, bytes, cudaMemcpyDeviceToHost);
    printf("%d %d ... %d %d\n", v[0], v[1], v[n - 2], v[n - 1]);
    cudaFree(d);
}
