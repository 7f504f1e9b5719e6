// A right GEMM whose launcher leans on the runtime: each call's effect decides the result.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#define CHECK(call)                                                                        \
    do {                                                                                   \
        const cudaError_t status = (call);                                                 \
        if (status != cudaSuccess)                                                         \
            throw std::runtime_error(std::string(#call ": ") + cudaGetErrorString(status)); \
    } while (0)

__constant__ float weight[2];
static float *padded;

__global__ void gemm(const float *A, size_t pitch, const float *B, float *C, int M, int N, int K) {
    const int row = blockIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
    if (col >= N) return;
    float sum = 0;
    for (int k = 0; k < K; k++)
        sum += A[row * pitch + k] * B[k * N + col];
    C[row * N + col] += sum * weight[1];
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    cudaDeviceProp device;
    CHECK(cudaGetDeviceProperties(&device, 0));
    std::cout << "sm_" << device.major << device.minor << " " + std::to_string(-M) << std::endl;

    const auto start = std::chrono::steady_clock::now();
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    const float one = 1;
    CHECK(cudaMemcpyToSymbol(weight, &one, sizeof one, sizeof one));
    size_t pitch;
    CHECK(cudaMallocPitch(&padded, &pitch, K * sizeof(float), M));
    CHECK(cudaMemcpy2D(padded, pitch, A, K * sizeof(float), K * sizeof(float), M,
                       cudaMemcpyDeviceToDevice));
    CHECK(cudaMemsetAsync(C, 0, sizeof(float) * M * N, stream));

    const int threads = std::min(device.maxThreadsPerBlock, 2 * device.warpSize);
    const dim3 grid(std::ceil(N / float(threads)), M);
    gemm<<<grid, threads, 0, stream>>>(padded, pitch / sizeof(float), B, C, M, N, K);
    CHECK(cudaGetLastError());
    CHECK(cudaStreamSynchronize(stream));
    CHECK(cudaFree(padded));
    const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
    std::cout << std::fixed << took.count() << " ms\n";
}

int main() {
    std::vector<float> weight(4);
    std::cout << weight.size() << '\n';
}
