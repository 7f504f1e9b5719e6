// Fills a vector with squares; the last block has no guard and writes past the end.
#include <iostream>
#include <vector>

__global__ void squares(int *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = i * i; // fault
}

int main() {
    const int n = 1000;
    const int threads = 256;
    const int blocks = (n + threads - 1) / threads;
    std::vector<int> v(n);

    int *d;
    cudaMalloc(&d, n * sizeof(int));
    squares<<<blocks, threads>>>(d);
    cudaMemcpy(v.data(), d, n * sizeof(int), cudaMemcpyDeviceToHost);

    long sum = 0;
    for (int x : v) sum += x;
    std::cout << "sum of squares " << sum << std::endl;
    cudaFree(d);
    return 0;
}
