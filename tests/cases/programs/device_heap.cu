// Each thread allocates its own row with malloc; a second kernel uses the rows and frees them.
#include <stdio.h>

struct Total {
    int value;
    __device__ Total() : value(0) {}
};

__global__ void makeRows(int **rows) {
    int t = threadIdx.x;
    int *row = (int *)malloc((t + 1) * sizeof(int));
    if (row != NULL)
        for (int i = 0; i <= t; i++) row[i] = i * i;
    rows[t] = row;
}

__global__ void sumRows(int **rows, int *sums) {
    int t = threadIdx.x;
    Total *total = new Total;
    if (rows[t] != NULL)
        for (int i = 0; i <= t; i++) total->value += rows[t][i];
    sums[t] = total->value;
    delete total;
    free(rows[t]);
}

int main() {
    cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20);
    size_t heap = 0;
    cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize);
    printf("heap: %zu MiB\n", heap >> 20);
    int **rows, *d_sums, sums[40];
    cudaMalloc(&rows, 40 * sizeof(int *));
    cudaMalloc(&d_sums, sizeof(sums));
    makeRows<<<1, 40>>>(rows);
    sumRows<<<1, 40>>>(rows, d_sums);
    cudaMemcpy(sums, d_sums, sizeof(sums), cudaMemcpyDeviceToHost);
    for (int t = 3; t < 40; t += 9) printf("row %d sums to %d\n", t, sums[t]);
    cudaFree(rows); cudaFree(d_sums);
}
