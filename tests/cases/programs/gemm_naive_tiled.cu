// Multiplies two matrices with a naive kernel and a tiled one, and compares the results.
#include <iostream>
#include <vector>

__global__ void naive(const float* A, const float* B, float* C, int M, int N, int K) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= M || col >= N) return;
    float sum = 0;
    for (int k = 0; k < K; ++k) sum += A[row * K + k] * B[k * N + col];
    C[row * N + col] = sum;
}

template <int T>
__global__ void tiled(const float* A, const float* B, float* C, int M, int N, int K) {
    __shared__ float As[T][T], Bs[T][T];
    int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * T + ty, col = blockIdx.x * T + tx;
    float sum = 0;
    for (int t = 0; t < K; t += T) {
        As[ty][tx] = (row < M && t + tx < K) ? A[row * K + t + tx] : 0.f;
        Bs[ty][tx] = (col < N && t + ty < K) ? B[(t + ty) * N + col] : 0.f;
        __syncthreads();
#pragma unroll
        for (int k = 0; k < T; ++k) sum += As[ty][k] * Bs[k][tx];
        __syncthreads();
    }
    if (row < M && col < N) C[row * N + col] = sum;
}

int main() {
    const int M = 50, N = 70, K = 45;
    std::vector<float> A(M * K), B(K * N), C1(M * N), C2(M * N);
    for (int i = 0; i < M * K; ++i) A[i] = i % 7 - 2;
    for (int i = 0; i < K * N; ++i) B[i] = i % 11 - 4;
    float *dA, *dB, *dC1, *dC2;
    cudaMalloc(&dA, A.size() * 4); cudaMalloc(&dB, B.size() * 4);
    cudaMalloc(&dC1, C1.size() * 4); cudaMalloc(&dC2, C2.size() * 4);
    cudaMemcpy(dA, A.data(), A.size() * 4, cudaMemcpyHostToDevice);
    cudaMemcpy(dB, B.data(), B.size() * 4, cudaMemcpyHostToDevice);
    dim3 block(16, 16), grid((N + 15) / 16, (M + 15) / 16);
    naive<<<grid, block>>>(dA, dB, dC1, M, N, K);
    tiled<16><<<grid, block>>>(dA, dB, dC2, M, N, K);
    cudaMemcpy(C1.data(), dC1, C1.size() * 4, cudaMemcpyDeviceToHost);
    cudaMemcpy(C2.data(), dC2, C2.size() * 4, cudaMemcpyDeviceToHost);
    long checksum = 0;
    for (int i = 0; i < M * N; ++i) checksum += (long)C2[i] * (i % 17 + 1);
    std::cout << "corners " << C2.front() << " " << C2.back() << ", checksum " << checksum << "\n"
              << (C1 == C2 ? "kernels agree" : "kernels differ") << std::endl;
    cudaFree(dA); cudaFree(dB); cudaFree(dC1); cudaFree(dC2);
    return C1 == C2 ? 0 : 1;
}
