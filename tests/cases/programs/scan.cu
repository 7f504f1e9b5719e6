// Makes an inclusive prefix sum in three steps: scan blocks, scan their totals, add them back.
#include <cstdio>
#include <numeric>
#include <vector>
constexpr int B = 128;

__global__ void scanBlocks(int *data, int *totals, int n) {
    __shared__ int s[B];
    int t = threadIdx.x, i = blockIdx.x * B + t;
    s[t] = i < n ? data[i] : 0;
    for (int d = 1; d < B; d *= 2) {
        __syncthreads();
        int left = t >= d ? s[t - d] : 0;
        __syncthreads();
        s[t] += left;
    }
    if (i < n) data[i] = s[t];
    if (totals != nullptr && t == B - 1) totals[blockIdx.x] = s[t];
}

__global__ void addTotals(int *data, const int *totals, int n) {
    int i = blockIdx.x * B + threadIdx.x;
    if (blockIdx.x > 0 && i < n) data[i] += totals[blockIdx.x - 1];
}

int main() {
    const int n = 5000, blocks = (n + B - 1) / B;
    std::vector<int> v(n), want(n);
    for (int i = 0; i < n; i++) v[i] = i * i % 10;
    std::partial_sum(v.begin(), v.end(), want.begin());
    int *d, *totals;
    cudaMalloc(&d, n * sizeof(int));
    cudaMalloc(&totals, blocks * sizeof(int));
    cudaMemcpy(d, v.data(), n * sizeof(int), cudaMemcpyDefault);
    scanBlocks<<<blocks, B>>>(d, totals, n);
    scanBlocks<<<1, B>>>(totals, nullptr, blocks);
    addTotals<<<blocks, B>>>(d, totals, n);
    cudaMemcpy(v.data(), d, n * sizeof(int), cudaMemcpyDefault);
    for (int i : {0, 3, 127, 128, 2500, n - 1}) printf("scan[%d] = %d\n", i, v[i]);
    puts(v == want ? "PASSED" : "FAILED");
    cudaFree(d); cudaFree(totals);
}
