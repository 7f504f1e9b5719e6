// verdict: pass

__global__ void tiled(const int *A, const int *B, int *C, int n)
{
    __shared__ int As[2][2], Bs[2][2];
    int x = threadIdx.x, col = 2 * blockIdx.x + x;
    int y = threadIdx.y, row = 2 * blockIdx.y + y;
    int sum = 0;
    for (int k0 = 0; k0 < n; k0 += 2) {
        __syncthreads();
        As[x][y] = A[(2 * blockIdx.y + x) * n + k0 + y];
        Bs[y][x] = B[(k0 + y) * n + col];
        __syncthreads();
        sum += As[y][0] * Bs[0][x] + As[y][1] * Bs[1][x];
    }
    C[row * n + col] = sum;
}
