// Each parent thread launches a child kernel to fill one row of a triangle.
#include <stdio.h>
#define N 6

__global__ void child(int *row, int factor)
{
    row[threadIdx.x] = factor * (threadIdx.x + 1);
}

__global__ void parent(int *table)
{
    int r = threadIdx.x;
    child<<<1, r + 1>>>(table + r * N, r + 1);
}

int main()
{
    int h[N][N], *d;
    cudaMalloc(&d, sizeof h);
    cudaMemset(d, 0, sizeof h);
    parent<<<1, N>>>(d);
    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
    for (int r = 0; r < N; r++) {
        for (int c = 0; c < N; c++) printf("%3d", h[r][c]);
        printf("\n");
    }
    cudaFree(d);
    return 0;
}
