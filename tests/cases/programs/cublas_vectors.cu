// Tries the vector routines of cuBLAS and a matrix-vector product.
#include <cublas_v2.h>
#include <cstdio>
#include <vector>

__global__ void makeMatrix(float *A) { A[blockIdx.x * blockDim.x + threadIdx.x] = (blockIdx.x + 2 * threadIdx.x) % 5; }

int main() {
    const int n = 100, m = 4;
    std::vector<float> x(n), y(n);
    for (int i = 0; i < n; i++) { x[i] = i % 10; y[i] = i % 3; }
    y[41] = -90;
    float *dx, *dy, *dA, two = 2, oneHalf = 0.5f, one = 1, zero = 0, dot, norm;
    cudaMalloc(&dx, n * sizeof(float));
    cudaMalloc(&dy, n * sizeof(float));
    cudaMalloc(&dA, m * n * sizeof(float));
    cublasHandle_t handle;
    cublasCreate(&handle);
    cublasSetVector(n, sizeof(float), x.data(), 1, dx, 1);
    cublasSetVector(n, sizeof(float), y.data(), 1, dy, 1);
    cublasSaxpy(handle, n, &two, dx, 1, dy, 1);
    cublasSscal(handle, n / 2, &oneHalf, dx, 2);
    cublasSdot(handle, n, dx, 1, dy, 1, &dot);
    cublasSnrm2(handle, n, dy, 1, &norm);
    int largest;
    cublasIsamax(handle, n, dy, 1, &largest);
    printf("dot %.1f, norm %.2f, largest at %d\n", dot, norm, largest);
    makeMatrix<<<n, m>>>(dA);
    cublasSgemv(handle, CUBLAS_OP_N, m, n, &one, dA, m, dx, 1, &zero, dy, 1);
    cublasGetVector(m, sizeof(float), dy, 1, y.data(), 1);
    printf("gemv %.1f %.1f %.1f %.1f\n", y[0], y[1], y[2], y[3]);
    cublasDestroy(handle);
    cudaFree(dx); cudaFree(dy); cudaFree(dA);
}
