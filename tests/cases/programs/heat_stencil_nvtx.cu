// Spreads heat across a plate by Jacobi iteration, with NVTX ranges around the phases.
#include <nvtx3/nvToolsExt.h>
#include <chrono>
#include <cstdio>
#include <vector>
const int N = 32;

__global__ void relax(const double *u, double *next) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int i = y * N + x;
    if (x > 0 && x < N - 1 && y > 0 && y < N - 1) next[i] = 0.25 * (u[i - 1] + u[i + 1] + u[i - N] + u[i + N]);
}

int main() {
    nvtxRangePushA("setup");
    std::vector<double> plate(N * N, 0.0);
    for (int x = 0; x < N; x++) plate[x] = 100.0;
    size_t bytes = plate.size() * sizeof(double);
    double *u, *next;
    cudaMalloc(&u, bytes);
    cudaMalloc(&next, bytes);
    cudaMemcpy(u, plate.data(), bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(next, u, bytes, cudaMemcpyDeviceToDevice);
    nvtxRangePop();
    auto t0 = std::chrono::steady_clock::now();
    nvtxRangeId_t range = nvtxRangeStartA("solve");
    for (int step = 0; step < 100; step++) {
        relax<<<dim3(2, 2), dim3(16, 16)>>>(u, next);
        std::swap(u, next);
    }
    cudaDeviceSynchronize();
    nvtxRangeEnd(range);
    printf("solve time: %g s\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - t0).count());
    nvtxMarkA("copy back");
    cudaMemcpy(plate.data(), u, bytes, cudaMemcpyDeviceToHost);
    for (int y = 1; y < N; y *= 2) printf("row %2d: %.5f\n", y, plate[y * N + N / 2]);
    cudaFree(u); cudaFree(next);
}
