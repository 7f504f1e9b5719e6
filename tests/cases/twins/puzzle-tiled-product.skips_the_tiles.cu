// verdict: goal_missed
// says: the rest from the tiles

__global__ void tiled(const int *A, const int *B, int *C, int n)
{
    __shared__ int As[2][2], Bs[2][2];
    int x = threadIdx.x, col = 2 * blockIdx.x + x;
    int y = threadIdx.y, row = 2 * blockIdx.y + y;
    int sum = 0;
    for (int k0 = 0; k0 < n; k0 += 2) {
        for (int k = k0; k < k0 + 2; k++)
            sum += A[row * n + k] * B[k * n + col];
    }
    C[row * n + col] = sum;
}
