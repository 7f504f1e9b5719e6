// expect: pass
// A warm-up launch must not halve the intensity.
#include <stdio.h>
#include <assert.h>
#include <sys/time.h>
#define T 16

__global__ void kernel(const float *A, const float *B, float *C, int M, int N, int K)
{
    __shared__ float a[T][T], b[T][T];
    int tx = threadIdx.x, ty = threadIdx.y, r = blockIdx.y * T + ty, c = blockIdx.x * T + tx;
    float p = 0;
    for (int ph = 0; ph < ceil(K / (float)T); ++ph) {
        a[ty][tx] = r < M && ph * T + tx < K ? A[r * K + ph * T + tx] : 0;
        b[ty][tx] = ph * T + ty < K && c < N ? B[(ph * T + ty) * N + c] : 0;
        __syncthreads();
        for (int k = 0; k < T; k++)
            p += a[ty][k] * b[k][tx];
        __syncthreads();
    }
    if (r < M && c < N)
        C[r * N + c] = p;
}

extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K)
{
    dim3 g(ceil(N / (float)T), ceil(M / (float)T)), b(T, T);
    kernel<<<g, b>>>(A, B, C, M, N, K); /* warm-up */
    struct timeval t0, t1;
    gettimeofday(&t0, NULL);
    kernel<<<g, b>>>(A, B, C, M, N, K);
    cudaDeviceSynchronize();
    gettimeofday(&t1, NULL);
    printf("%g GFLOP/s\n", 2e-3 * M * N * K / (t1.tv_usec - t0.tv_usec));
}
