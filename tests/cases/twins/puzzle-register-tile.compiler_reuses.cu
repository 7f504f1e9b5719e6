// verdict: pass

__global__ void pieces(const int *A, const int *B, int *C, int n)
{
    int row = 2 * threadIdx.y, col = 2 * threadIdx.x;
    int sum[2][2] = {};
    for (int k = 0; k < n; k++) {
        for (int i = 0; i < 2; i++)
            for (int j = 0; j < 2; j++)
                sum[i][j] += A[(row + i) * n + k] * B[k * n + col + j];
    }
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
            C[(row + i) * n + col + j] = sum[i][j];
}
