/* The naive product, for exercises that count its loads.
 * REAL is the element type. Only its size matters here, so `short` stands for 16-bit floats. */
#ifndef REAL
#define REAL float
#endif

__global__ void naive(const REAL *A, const REAL *B, REAL *C, int M, int N, int K)
{
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= M || col >= N)
        return;
    REAL sum = 0;
    for (int k = 0; k < K; k++)
        sum += A[row * K + k] * B[k * N + col];
    C[row * N + col] = sum;
}
