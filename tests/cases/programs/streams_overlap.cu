// Splits an array among four streams so that copies overlap with kernels.
#include <stdio.h>
#include <stdlib.h>

#define gpuCheck(x) check((x), __LINE__)
static void check(cudaError_t e, int line) {
  if (e != cudaSuccess) { fprintf(stderr, "line %d: %s\n", line, cudaGetErrorString(e)); exit(EXIT_FAILURE); }
}

__global__ void digitSum(int *a, int offset) {
  int i = offset + blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
  for (int v = a[i]; v > 0; v /= 10) sum += v % 10;
  a[i] = sum;
}

int main() {
  const int chunk = 4096, n = 4 * chunk;
  int *h, *d;
  gpuCheck(cudaMallocHost((void **)&h, n * sizeof(int)));
  gpuCheck(cudaMalloc((void **)&d, n * sizeof(int)));
  for (int i = 0; i < n; i++) h[i] = i * 7;
  cudaStream_t stream[4];
  for (int s = 0; s < 4; s++) gpuCheck(cudaStreamCreate(&stream[s]));
  for (int s = 0; s < 4; s++) {
    int at = s * chunk;
    gpuCheck(cudaMemcpyAsync(d + at, h + at, chunk * sizeof(int), cudaMemcpyHostToDevice, stream[s]));
    digitSum<<<chunk / 256, 256, 0, stream[s]>>>(d, at);
    gpuCheck(cudaMemcpyAsync(h + at, d + at, chunk * sizeof(int), cudaMemcpyDeviceToHost, stream[s]));
  }
  for (int s = 0; s < 4; s++) {
    gpuCheck(cudaStreamSynchronize(stream[s]));
    int sum = 0;
    for (int i = 0; i < chunk; i++) sum += h[s * chunk + i];
    printf("chunk %d: %d\n", s, sum);
    gpuCheck(cudaStreamDestroy(stream[s]));
  }
  cudaFreeHost(h);
  cudaFree(d);
}
