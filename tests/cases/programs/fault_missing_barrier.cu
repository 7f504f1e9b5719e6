// Reverses an array through shared memory, with no barrier between the store and the load.
#include <stdio.h>
#define N 256

__global__ void reverse(int *v)
{
    __shared__ int s[N];
    int t = threadIdx.x;
    s[t] = v[t];
    v[t] = s[N - 1 - t]; // fault
}

int main()
{
    int h[N], *d;
    for (int i = 0; i < N; i++)
        h[i] = i;
    printf("reversing %d values\n", N);
    cudaMalloc(&d, sizeof h);
    cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice);
    reverse<<<1, N>>>(d);
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
    printf("first %d, last %d\n", h[0], h[N - 1]);
    cudaFree(d);
    return 0;
}
