// Scales a managed array with advice and prefetches, counting in a __managed__ variable.
#include <cstdio>

__managed__ int large = 0;
__managed__ float factor;

__global__ void scale(const float *x, float *y, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
    y[i] = factor * x[i];
    if (y[i] > 100) atomicAdd(&large, 1);
  }
}

int main() {
  const int n = 8192;
  const size_t bytes = n * sizeof(float);
  float *x, *y;
  cudaMallocManaged(&x, bytes);
  cudaMallocManaged(&y, bytes);
  for (int i = 0; i < n; i++) x[i] = i % 80;
  factor = 1.5f;
  cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0}, cpu = {cudaMemLocationTypeHost, 0};
  cudaGetDevice(&gpu.id);
  cudaMemAdvise(x, bytes, cudaMemAdviseSetReadMostly, gpu);
  cudaMemAdvise(y, bytes, cudaMemAdviseSetPreferredLocation, gpu);
  cudaMemPrefetchAsync(x, bytes, gpu, 0);
  scale<<<8, 256>>>(x, y, n);
  cudaMemPrefetchAsync(y, bytes, cpu, 0);
  cudaDeviceSynchronize();
  double sum = 0;
  for (int i = 0; i < n; i++) sum += y[i];
  printf("sum %.1f, %d above 100\n", sum, large);
  cudaFree(x);
  cudaFree(y);
}
