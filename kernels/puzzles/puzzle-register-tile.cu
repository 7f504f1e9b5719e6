/* Each thread keeps four sums in registers, and uses every value that it loads twice. */

__global__ void pieces(const int *A, const int *B, int *C, int n)
{
    int row = 2 * threadIdx.y, col = 2 * threadIdx.x;
    int sum[2][2] = {};
    for (int k = 0; k < n; k++) {
        int a[2] = { A[row * n + k], A[(row + 1) * n + k] };
        int b[2] = { B[k * n + col], B[k * n + col + 1] };
        for (int i = 0; i < 2; i++)
            for (int j = 0; j < 2; j++)
                sum[i][j] += a[i] * b[j];
    }
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
            C[(row + i) * n + col + j] = sum[i][j];
}
