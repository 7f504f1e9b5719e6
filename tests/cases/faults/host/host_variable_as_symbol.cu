// The variable lacks __device__, so it is no symbol.
#include <stdlib.h>
int length;
__global__ void add(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}
extern "C" void solve(const float *a, const float *b, float *c, int n) {
    if (cudaMemcpyToSymbol(length, &n, sizeof n) != cudaSuccess) exit(1);
    add<<<(n + 255) / 256, 256>>>(a, b, c, n);
}
