// A 32x32 tiled matrix product with pinned buffers, NVTX ranges and timing on the host. Its tiles
// are loaded with no bounds check, so it is right only when N is a multiple of 32.
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <nvToolsExt.h>

constexpr int TILE = 32;

__global__ void matmul(const float *A, const float *B, float *C, int N)
{
    __shared__ float a[TILE][TILE], b[TILE][TILE];
    const int row = blockIdx.y * TILE + threadIdx.y, col = blockIdx.x * TILE + threadIdx.x;
    float sum = 0;
    for (int t = 0; t < N; t += TILE) {
        a[threadIdx.y][threadIdx.x] = A[row * N + t + threadIdx.x];
        b[threadIdx.y][threadIdx.x] = B[(t + threadIdx.y) * N + col]; // fault
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += a[threadIdx.y][k] * b[k][threadIdx.x];
        __syncthreads();
    }
    if (row < N && col < N)
        C[row * N + col] = sum;
}

static double milliseconds_since(std::chrono::steady_clock::time_point start)
{
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

int main(int argc, char **argv)
{
    const int N = argc > 1 ? std::atoi(argv[1]) : 1024;
    const size_t bytes = sizeof(float) * N * N;
    float *h_A, *h_B, *h_C, *d_A, *d_B, *d_C;
    cudaMallocHost(&h_A, bytes);
    cudaMallocHost(&h_B, bytes);
    cudaMallocHost(&h_C, bytes);
    for (int i = 0; i < N * N; i++) {
        h_A[i] = i % 7;
        h_B[i] = i % 5;
    }
    cudaMalloc((void **)&d_A, bytes);
    cudaMalloc((void **)&d_B, bytes);
    cudaMalloc((void **)&d_C, bytes);

    nvtxRangePushA("copy in");
    auto start = std::chrono::steady_clock::now();
    cudaMemcpy(d_A, h_A, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(d_B, h_B, bytes, cudaMemcpyHostToDevice);
    std::cout << "copy time in ms: " << milliseconds_since(start) << "\n";
    nvtxRangePop();

    nvtxRangePushA("kernel");
    const dim3 block(TILE, TILE), grid((N + TILE - 1) / TILE, (N + TILE - 1) / TILE);
    start = std::chrono::steady_clock::now();
    matmul<<<grid, block>>>(d_A, d_B, d_C, N);
    cudaDeviceSynchronize();
    std::cout << "kernel time in ms: " << milliseconds_since(start) << "\n";
    nvtxRangePop();

    cudaMemcpy(h_C, d_C, bytes, cudaMemcpyDeviceToHost);
    std::cout << "C[0] = " << h_C[0] << ", C[last] = " << h_C[N * N - 1] << "\n";
    cudaFree(d_A);
    cudaFree(d_B);
    cudaFree(d_C);
    cudaFreeHost(h_A);
    cudaFreeHost(h_B);
    cudaFreeHost(h_C);
}
