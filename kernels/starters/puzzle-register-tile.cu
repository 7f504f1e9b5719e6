__global__ void pieces(const int *A, const int *B, int *C, int n)
{
    int row = 2 * threadIdx.y, col = 2 * threadIdx.x;
    int sum[2][2] = {};
    for (int k = 0; k < n; k++) {
        // Your turn: load four values, and add to all four sums.
    }
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
            C[(row + i) * n + col + j] = sum[i][j];
}
