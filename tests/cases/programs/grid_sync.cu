// Runs a cellular automaton in one cooperative launch, with a grid barrier between generations.
#include <cooperative_groups.h>
#include <cstdio>
namespace cg = cooperative_groups;

__global__ void rule30(int *a, int *b, int generations) {
    cg::grid_group grid = cg::this_grid();
    int i = grid.thread_rank(), n = grid.size();
    for (int g = 0; g < generations; g++) {
        b[i] = a[(i + n - 1) % n] ^ (a[i] | a[(i + 1) % n]);
        grid.sync();
        int *t = a; a = b; b = t;
    }
}

int main() {
    int supported = 0;
    cudaDeviceGetAttribute(&supported, cudaDevAttrCooperativeLaunch, 0);
    if (!supported) { puts("no cooperative launch"); return 1; }
    int cells[256] = {0}, *a, *b, generations = 30;
    cells[128] = 1;
    cudaMalloc(&a, sizeof cells);
    cudaMalloc(&b, sizeof cells);
    cudaMemcpy(a, cells, sizeof cells, cudaMemcpyHostToDevice);
    void *args[] = {&a, &b, &generations};
    cudaError_t e = cudaLaunchCooperativeKernel((void *)rule30, dim3(4), dim3(64), args);
    printf("launch: %s\n", cudaGetErrorName(e));
    cudaMemcpy(cells, a, sizeof cells, cudaMemcpyDeviceToHost);
    for (int i = 96; i <= 160; i++) putchar(cells[i] ? '#' : '.');
    putchar('\n');
    cudaFree(a); cudaFree(b);
}
