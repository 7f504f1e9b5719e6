__global__ void product(const int *A, const int *B, int *C, int n)
{
    int row = threadIdx.y, col = threadIdx.x;
    int sum = 0;
    // Your turn: this row of A times this column of B.
    C[row * n + col] = sum;
}
