// Sums, sorts and scans an array with CUB's device-wide algorithms.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <algorithm>
#include <cstdio>
#include <vector>

int main() {
    const int n = 10000;
    std::vector<int> h(n);
    for (int i = 0; i < n; i++) h[i] = i * 7907 % 4099;
    int *in, *sorted, *out, sum;
    for (int **p : {&in, &sorted, &out}) cudaMalloc(p, n * sizeof(int));
    cudaMemcpy(in, h.data(), n * sizeof(int), cudaMemcpyHostToDevice);
    size_t a = 0, b = 0, c = 0;
    cub::DeviceReduce::Sum(nullptr, a, in, out, n);
    cub::DeviceRadixSort::SortKeys(nullptr, b, in, sorted, n);
    cub::DeviceScan::ExclusiveSum(nullptr, c, sorted, out, n);
    void *scratch;
    cudaMalloc(&scratch, std::max({a, b, c}));

    cub::DeviceReduce::Sum(scratch, a, in, out, n);
    cudaMemcpy(&sum, out, sizeof(int), cudaMemcpyDeviceToHost);
    printf("sum %d\n", sum);
    cub::DeviceRadixSort::SortKeys(scratch, b, in, sorted, n);
    cudaMemcpy(h.data(), sorted, n * sizeof(int), cudaMemcpyDeviceToHost);
    printf("sorted %d, median %d\n", (int)std::is_sorted(h.begin(), h.end()), h[n / 2]);
    cub::DeviceScan::ExclusiveSum(scratch, c, sorted, out, n);
    cudaMemcpy(h.data(), out, n * sizeof(int), cudaMemcpyDeviceToHost);
    printf("scan %d %d %d\n", h[0], h[n / 2], h[n - 1]);
    cudaFree(scratch); cudaFree(in); cudaFree(sorted); cudaFree(out);
}
