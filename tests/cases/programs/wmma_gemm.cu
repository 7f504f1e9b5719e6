// Multiplies half matrices on the tensor cores, one warp to each 16x16 tile.
#include <mma.h>
#include <cstdio>
#include <vector>
using namespace nvcuda;
const int N = 48;

__global__ void gemm(const half *A, const half *B, float *C) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;
    wmma::fill_fragment(c, 0.0f);
    int row = blockIdx.y * 16, col = blockIdx.x * 16;
    for (int k = 0; k < N; k += 16) {
        wmma::load_matrix_sync(a, A + row * N + k, N);
        wmma::load_matrix_sync(b, B + col * N + k, N);
        wmma::mma_sync(c, a, b, c);
    }
    for (int i = 0; i < c.num_elements; i++) c.x[i] *= 0.5f;
    wmma::store_matrix_sync(C + row * N + col, c, N, wmma::mem_row_major);
}

int main() {
    std::vector<half> A(N * N), B(N * N);
    std::vector<float> C(N * N);
    for (int i = 0; i < N * N; i++) { A[i] = __float2half(i % 5 - 1); B[i] = __float2half(i % 7 - 2); }
    half *dA, *dB;
    float *dC;
    cudaMalloc(&dA, N * N * sizeof(half));
    cudaMalloc(&dB, N * N * sizeof(half));
    cudaMalloc(&dC, N * N * sizeof(float));
    cudaMemcpy(dA, A.data(), N * N * sizeof(half), cudaMemcpyHostToDevice);
    cudaMemcpy(dB, B.data(), N * N * sizeof(half), cudaMemcpyHostToDevice);
    gemm<<<dim3(3, 3), 32>>>(dA, dB, dC);
    cudaMemcpy(C.data(), dC, N * N * sizeof(float), cudaMemcpyDeviceToHost);
    double checksum = 0;
    for (int i = 0; i < N * N; i++) checksum += C[i] * (i % 13);
    printf("C[0][1] = %.1f, C[1][0] = %.1f, checksum = %.1f\n", C[1], C[N], checksum);
    cudaFree(dA); cudaFree(dB); cudaFree(dC);
}
