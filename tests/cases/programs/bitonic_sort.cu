// Sorts 1024 keys with a bitonic network, one launch for each step.
#include <algorithm>
#include <cassert>
#include <cstdio>

__global__ void bitonicStep(unsigned *v, int j, int k)
{
    int i = threadIdx.x + blockDim.x * blockIdx.x, partner = i ^ j;
    assert(j < k);
    if (partner > i && (v[i] > v[partner]) == ((i & k) == 0)) {
        unsigned t = v[i];
        v[i] = v[partner];
        v[partner] = t;
    }
}

int main()
{
    const int N = 1024;
    unsigned keys[N], seed = 42, *d;
    for (auto &key : keys) {
        seed = seed * 1664525u + 1013904223u;
        key = seed >> 16;
    }
    cudaMalloc(&d, sizeof keys);
    cudaMemcpy(d, keys, sizeof keys, cudaMemcpyHostToDevice);
    for (int k = 2; k <= N; k <<= 1)
        for (int j = k >> 1; j > 0; j >>= 1) bitonicStep<<<N / 256, 256>>>(d, j, k);
    cudaMemcpy(keys, d, sizeof keys, cudaMemcpyDeviceToHost);
    printf("min %u, median %u, max %u, sorted %d\n", keys[0], keys[N / 2], keys[N - 1], std::is_sorted(keys, keys + N));
    cudaFree(d);
}
