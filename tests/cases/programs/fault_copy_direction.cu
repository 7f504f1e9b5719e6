// Increments an array, but names the wrong direction when copying the result back.
#include <iostream>
#include <vector>

__global__ void increment(int *v) {
    v[threadIdx.x] += 1;
}

int main() {
    std::vector<int> v(64, 41);
    const size_t bytes = v.size() * sizeof(int);
    int *d;
    cudaMalloc(&d, bytes);
    cudaMemcpy(d, v.data(), bytes, cudaMemcpyHostToDevice);

    increment<<<1, 64>>>(d);
    cudaDeviceSynchronize();

    cudaError_t e = cudaMemcpy(v.data(), d, bytes, cudaMemcpyHostToDevice); // fault
    std::cout << "copy: " << cudaGetErrorName(e) << "\n";
    std::cout << "v[0] = " << v[0] << "\n";

    cudaFree(d);
    return 0;
}
