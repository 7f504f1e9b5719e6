// Multiplies half matrices with GemmEx, then a batch of float matrices, on a stream.
#include <cublas_v2.h>
#include <cuda_fp16.h>
#include <iostream>

template <class T> T *managed(int n, int period) {
    T *p;
    cudaMallocManaged(&p, n * sizeof(T));
    for (int i = 0; i < n; i++) p[i] = T(float(i % period));
    return p;
}

long checksum(const float *v, int n) {
    long sum = 0;
    for (int i = 0; i < n; i++) sum += long(v[i]) * (i % 11 + 1);
    return sum;
}

int main() {
    const int n = 16, size = n * n, batch = 3;
    __half *hA = managed<__half>(size, 5), *hB = managed<__half>(size, 7);
    float *A = managed<float>(batch * size, 3), *B = managed<float>(batch * size, 13), *C = managed<float>(batch * size, 2);
    float alpha = 1, beta = 0;
    cublasHandle_t handle;
    cudaStream_t stream;
    cublasCreate(&handle);
    cudaStreamCreate(&stream);
    cublasSetStream(handle, stream);
    cublasStatus_t status = cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &alpha, hA, CUDA_R_16F, n, hB, CUDA_R_16F, n,
                                         &beta, C, CUDA_R_32F, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    cudaStreamSynchronize(stream);
    std::cout << "GemmEx status " << status << ", C[0] " << C[0] << ", checksum " << checksum(C, size) << "\n";
    cublasSgemmStridedBatched(handle, CUBLAS_OP_N, CUBLAS_OP_T, n, n, n, &alpha, A, n, size, B, n, size, &beta, C, n, size, batch);
    cudaStreamSynchronize(stream);
    for (int b = 0; b < batch; b++) std::cout << "batch " << b << ": " << checksum(C + b * size, size) << "\n";
    cublasDestroy(handle);
    cudaStreamDestroy(stream);
    cudaFree(hA); cudaFree(hB); cudaFree(A); cudaFree(B); cudaFree(C);
}
