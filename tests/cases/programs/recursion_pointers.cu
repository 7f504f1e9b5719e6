// Calls recursive device functions through pointers that the host picks from a table.
#include <stdio.h>

typedef int (*op_t)(int);

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
__device__ int hanoi(int n) { return n == 0 ? 0 : 2 * hanoi(n - 1) + 1; }
__device__ op_t table[3] = {fibonacci, factorial, hanoi};

__global__ void apply(op_t op, int *out)
{
    out[threadIdx.x] = op(threadIdx.x);
}

int main()
{
    const char *names[] = {"fibonacci", "factorial", "hanoi"};
    op_t ops[3];
    int out[12], *d_out;
    cudaDeviceSetLimit(cudaLimitStackSize, 4096);
    cudaMemcpyFromSymbol(ops, table, sizeof(ops));
    cudaMalloc(&d_out, sizeof(out));
    for (int k = 0; k < 3; k++) {
        apply<<<1, 12>>>(ops[k], d_out);
        cudaMemcpy(out, d_out, sizeof(out), cudaMemcpyDeviceToHost);
        printf("%s:", names[k]);
        for (int i = 0; i < 12; i++) printf(" %d", out[i]);
        printf("\n");
    }
    cudaFree(d_out);
    return 0;
}
