// Shares the chunks of a Collatz table among OpenMP threads, each with a stream.
#include <omp.h>
#include <stdio.h>
#define CHUNK 256
#define CHUNKS 6

__global__ void collatz(int first, int *steps)
{
    int count = 0;
    for (unsigned n = first + threadIdx.x; n != 1; count++) n = n & 1 ? 3 * n + 1 : n / 2;
    steps[threadIdx.x] = count;
}

int main()
{
    int *d, total = 0;
    cudaMalloc(&d, CHUNKS * CHUNK * sizeof(int));
    double start = omp_get_wtime();
#pragma omp parallel for num_threads(3) reduction(+ : total)
    for (int c = 0; c < CHUNKS; c++) {
        int steps[CHUNK];
        cudaStream_t s;
        cudaStreamCreate(&s);
        collatz<<<1, CHUNK, 0, s>>>(1 + c * CHUNK, d + c * CHUNK);
        cudaMemcpyAsync(steps, d + c * CHUNK, sizeof steps, cudaMemcpyDeviceToHost, s);
        cudaStreamSynchronize(s);
        cudaStreamDestroy(s);
        for (int i = 0; i < CHUNK; i++) total += steps[i];
    }
    printf("wall time %.4f s\n", omp_get_wtime() - start);
    printf("%d steps in all\n", total);
    cudaFree(d);
    return 0;
}
