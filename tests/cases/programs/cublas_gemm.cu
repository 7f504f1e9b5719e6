// Multiplies column-major matrices with cuBLAS: sgemm with each transpose, geam and dgemm.
#include <cublas_v2.h>
#include <stdio.h>
#include <stdlib.h>
#define BLAS(x) if ((x) != CUBLAS_STATUS_SUCCESS) { printf("cuBLAS failed at line %d\n", __LINE__); exit(1); }
#define LD 8

void show(const char *name, const float *d, int rows, int cols)
{
    float h[LD * LD];
    BLAS(cublasGetMatrix(rows, cols, sizeof(float), d, LD, h, rows));
    printf("%s:", name);
    for (int i = 0; i < rows * cols; i++) printf(" %.1f", h[i] + 0.0f);
    printf("\n");
}

int main()
{
    float A[LD * LD], B[LD * LD], *dA, *dB, *dC, alpha = 0.5f, zero = 0, two = 2;
    for (int i = 0; i < LD * LD; i++) { A[i] = i % 7 + 1; B[i] = i % 5 + 1; }
    cudaMalloc(&dA, sizeof A); cudaMalloc(&dB, sizeof A); cudaMalloc(&dC, sizeof A);
    cublasHandle_t h;
    BLAS(cublasCreate(&h));
    BLAS(cublasSetMatrix(LD, LD, sizeof(float), A, LD, dA, LD));
    BLAS(cublasSetMatrix(LD, LD, sizeof(float), B, LD, dB, LD));
    BLAS(cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_N, 3, 4, 5, &alpha, dA, LD, dB, LD, &zero, dC, LD));
    show("NN", dC, 3, 4);
    BLAS(cublasSgemm(h, CUBLAS_OP_T, CUBLAS_OP_N, 3, 4, 5, &alpha, dA, LD, dB, LD, &two, dC, LD));
    show("TN", dC, 3, 4);
    BLAS(cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_T, 3, 4, 5, &alpha, dA, LD, dB, LD, &zero, dC, LD));
    show("NT", dC, 3, 4);
    BLAS(cublasSgemm(h, CUBLAS_OP_T, CUBLAS_OP_T, 3, 4, 5, &alpha, dA, LD, dB, LD, &zero, dC, LD));
    show("TT", dC, 3, 4);
    BLAS(cublasSgeam(h, CUBLAS_OP_T, CUBLAS_OP_N, 2, 5, &alpha, dA, LD, &two, dB, LD, dC, LD));
    show("geam", dC, 2, 5);

    double X[6] = {1, 2, 3, 4, 5, 100000001}, Y[4], *dX, *dY, one = 1, none = 0;
    cudaMalloc(&dX, sizeof X); cudaMalloc(&dY, sizeof Y);
    cudaMemcpy(dX, X, sizeof X, cudaMemcpyHostToDevice);
    BLAS(cublasDgemm(h, CUBLAS_OP_N, CUBLAS_OP_N, 2, 1, 3, &one, dX, 2, dX, 3, &none, dY, 2));
    cudaMemcpy(Y, dY, 2 * sizeof(double), cudaMemcpyDeviceToHost);
    printf("dgemm: %.1f %.1f\n", Y[0], Y[1]);
    cublasDestroy(h);
    cudaFree(dA); cudaFree(dB); cudaFree(dC); cudaFree(dX); cudaFree(dY);
    return 0;
}
