// Builds a parallel for loop that takes device lambdas.
#include <iostream>
#include <memory>

template <class F> __global__ void forEachKernel(int n, F f) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) f(i);
}

template <class F> void parallelFor(int n, F f) {
    forEachKernel<<<(n + 127) / 128, 128>>>(n, f);
    cudaDeviceSynchronize();
}

int main() {
    const int n = 1000, offset = 7;
    long *v = nullptr;
    cudaMallocManaged(&v, n * sizeof(long));
    std::unique_ptr<long, cudaError_t (*)(void *)> owner(v, cudaFree);
    auto square = [] __host__ __device__(long x) { return x * x; };
    parallelFor(n, [=] __device__(int i) { v[i] = i + offset; });
    parallelFor(n, [=] __device__(int i) { v[i] = square(v[i]); });
    long sum = 0, expected = 0;
    for (int i = 0; i < n; i++) {
        sum += v[i];
        expected += square(i + offset);
    }
    std::cout << "sum " << sum << ", expected " << expected << "\n";
    return sum != expected;
}
