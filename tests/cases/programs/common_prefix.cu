// Reads two words and prints their common prefix in capitals; exits with 3 if the words differ.
#include <stdio.h>
#include <string.h>

__global__ void firstDifference(const char *a, const char *b, int n, int *first)
{
    int i = threadIdx.x;
    if (i < n && a[i] != b[i]) atomicMin(first, i);
}

__global__ void capitals(char *s, const int *length)
{
    int i = threadIdx.x;
    if (i < *length && s[i] >= 'a' && s[i] <= 'z') s[i] -= 32;
}

int main()
{
    char a[64], b[64], *d_a, *d_b;
    if (scanf("%63s %63s", a, b) != 2) return 2;
    int la = strlen(a), lb = strlen(b), n = la < lb ? la : lb, first, *d_first;
    cudaMalloc(&d_a, la + 1);
    cudaMalloc(&d_b, lb + 1);
    cudaMalloc(&d_first, sizeof(int));
    cudaMemcpy(d_a, a, la + 1, cudaMemcpyHostToDevice);
    cudaMemcpy(d_b, b, lb + 1, cudaMemcpyHostToDevice);
    cudaMemcpy(d_first, &n, sizeof(int), cudaMemcpyHostToDevice);
    firstDifference<<<1, 64>>>(d_a, d_b, n, d_first);
    capitals<<<1, 64>>>(d_a, d_first);
    cudaMemcpy(&first, d_first, sizeof(int), cudaMemcpyDeviceToHost);
    cudaMemcpy(a, d_a, la + 1, cudaMemcpyDeviceToHost);
    printf("%d bytes in common: %s\n", first, a);
    cudaFree(d_a); cudaFree(d_b); cudaFree(d_first);
    return first == la && first == lb ? 0 : 3;
}
