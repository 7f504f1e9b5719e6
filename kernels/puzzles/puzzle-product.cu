/* Each thread multiplies one row of A by one column of B. */

__global__ void product(const int *A, const int *B, int *C, int n)
{
    int row = threadIdx.y, col = threadIdx.x;
    int sum = 0;
    for (int k = 0; k < n; k++)
        sum += A[row * n + k] * B[k * n + col];
    C[row * n + col] = sum;
}
