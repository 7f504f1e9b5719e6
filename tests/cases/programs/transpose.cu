// Transposes a rectangular matrix through a padded tile of shared memory.
#include <stdio.h>
#define TILE 32
#define ROWS 100
#define COLS 75

__global__ void transpose(int *out, const int *in)
{
    __shared__ int tile[TILE][TILE + 1];
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    for (int j = 0; j < TILE; j += 8)
        if (x < COLS && y + j < ROWS) tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * COLS + x];
    __syncthreads();
    x = blockIdx.y * TILE + threadIdx.x;
    y = blockIdx.x * TILE + threadIdx.y;
    for (int j = 0; j < TILE; j += 8)
        if (x < ROWS && y + j < COLS) out[(y + j) * ROWS + x] = tile[threadIdx.x][threadIdx.y + j];
}

int a[ROWS][COLS], t[COLS][ROWS];

int main(void)
{
    for (int r = 0; r < ROWS; r++)
        for (int c = 0; c < COLS; c++) a[r][c] = r * 100 + c;
    int *d_a, *d_t, wrong = 0;
    cudaMalloc(&d_a, sizeof a);
    cudaMalloc(&d_t, sizeof t);
    cudaMemcpy(d_a, a, sizeof a, cudaMemcpyHostToDevice);
    transpose<<<dim3(3, 4), dim3(TILE, 8)>>>(d_t, d_a);
    cudaMemcpy(t, d_t, sizeof t, cudaMemcpyDeviceToHost);
    for (int r = 0; r < ROWS; r++)
        for (int c = 0; c < COLS; c++) wrong += t[c][r] != a[r][c];
    for (int c = 0; c < COLS; c += 37) printf("%5d %5d %5d\n", t[c][0], t[c][1], t[c][ROWS - 1]);
    printf("%d wrong\n", wrong);
    cudaDeviceReset();
    return wrong != 0;
}
