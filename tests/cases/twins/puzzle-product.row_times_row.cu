// verdict: wrong_result
// says: never multiplied together

__global__ void product(const int *A, const int *B, int *C, int n)
{
    int row = threadIdx.y, col = threadIdx.x;
    int sum = 0;
    for (int k = 0; k < n; k++)
        sum += A[row * n + k] * B[col * n + k];
    C[row * n + col] = sum;
}
