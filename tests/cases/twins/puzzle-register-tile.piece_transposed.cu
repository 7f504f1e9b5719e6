// verdict: wrong_result
// says: it was put in C[1][0]

__global__ void pieces(const int *A, const int *B, int *C, int n)
{
    int row = 2 * threadIdx.y, col = 2 * threadIdx.x;
    int sum[2][2] = {};
    for (int k = 0; k < n; k++) {
        int a0 = A[row * n + k], a1 = A[(row + 1) * n + k];
        int b0 = B[k * n + col], b1 = B[k * n + col + 1];
        sum[0][0] += a0 * b0;
        sum[0][1] += a1 * b0;
        sum[1][0] += a0 * b1;
        sum[1][1] += a1 * b1;
    }
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
            C[(row + i) * n + col + j] = sum[i][j];
}
