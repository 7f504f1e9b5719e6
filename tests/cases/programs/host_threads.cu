// Four host threads each count the primes in a range, on their own default streams.
#include <iostream>
#include <thread>
#include <vector>

__global__ void countPrimes(int first, int *count) {
    int n = first + blockIdx.x * blockDim.x + threadIdx.x;
    if (n < 2) return;
    for (int d = 2; d * d <= n; d++)
        if (n % d == 0) return;
    atomicAdd(count, 1);
}

void worker(int first, int *result) {
    cudaSetDevice(0);
    int *count;
    cudaMalloc(&count, sizeof(int));
    cudaMemsetAsync(count, 0, sizeof(int));
    countPrimes<<<4, 250>>>(first, count);
    cudaMemcpyAsync(result, count, sizeof(int), cudaMemcpyDeviceToHost);
    cudaStreamSynchronize(cudaStreamPerThread);
    cudaFree(count);
}

int main() {
    int results[4];
    std::vector<std::thread> threads;
    for (int t = 0; t < 4; t++) threads.emplace_back(worker, t * 1000, &results[t]);
    for (auto &t : threads) t.join();
    for (int t = 0; t < 4; t++) std::cout << "from " << t * 1000 << ": " << results[t] << " primes\n";
}
