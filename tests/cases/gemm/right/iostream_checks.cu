// An error macro that writes to std::cerr, in a whole program with host helpers.
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <random>
#include <vector>
using namespace std;

#define CUDA_CHECK(call)                                                             \
    do {                                                                             \
        cudaError_t status = (call);                                                 \
        if (status != cudaSuccess) {                                                 \
            std::cerr << "CUDA: " << cudaGetErrorString(status) << std::endl;        \
            std::exit(1);                                                            \
        }                                                                            \
    } while (0)

static mt19937 generator(1);

vector<float> random_matrix(size_t count) {
    vector<float> values(count);
    generate(values.begin(), values.end(), [] { return generator() / 4e9f; });
    return values;
}

__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= M || col >= N) return;
    float sum = 0.0f;
    for (int k = 0; k < K; ++k)
        sum += A[row * K + k] * B[k * N + col];
    C[row * N + col] = sum;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    dim3 block(std::min(N, 32), 8), grid((N + block.x - 1) / block.x, (M + block.y - 1) / block.y);
    gemm<<<grid, block>>>(A, B, C, M, N, K);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaDeviceSynchronize());
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 64;
    auto host = random_matrix(n * n);
    float *in, *out;
    CUDA_CHECK(cudaMallocManaged(&in, n * n * sizeof(float)));
    CUDA_CHECK(cudaMallocManaged(&out, n * n * sizeof(float)));
    copy(host.begin(), host.end(), in);
    auto start = chrono::steady_clock::now();
    solve(in, in, out, n, n, n);
    cout << chrono::duration<double>(chrono::steady_clock::now() - start).count() << " s\n";
}
