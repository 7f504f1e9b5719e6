// verdict: pass

__global__ void product(const int *A, const int *B, int *C, int n)
{
    int row = threadIdx.y, col = threadIdx.x;
    int sum = 0;
    const int *a = A + row * n, *b = B + col;
    for (int k = 0; k < n; k++, b += n)
        sum += *a++ * *b;
    C[row * n + col] = sum;
}
