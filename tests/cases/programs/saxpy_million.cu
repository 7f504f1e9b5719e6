// Runs y = a*x + y on a million floats and measures the bandwidth with events.
#include <cstdio>
#include <vector>

__global__ void saxpy(int n, float a, const float *__restrict__ x, float *__restrict__ y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

int main() {
  const int N = 1 << 20;
  std::vector<float> x(N), y(N);
  for (int i = 0; i < N; i++) { x[i] = i % 100; y[i] = i % 7; }
  float *dx, *dy;
  cudaMalloc(&dx, N * sizeof(float));
  cudaMalloc(&dy, N * sizeof(float));
  cudaMemcpy(dx, x.data(), N * sizeof(float), cudaMemcpyHostToDevice);
  cudaMemcpy(dy, y.data(), N * sizeof(float), cudaMemcpyHostToDevice);
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  saxpy<<<(N + 511) / 512, 512>>>(N, 2.5f, dx, dy);
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float ms;
  cudaEventElapsedTime(&ms, start, stop);
  cudaMemcpy(y.data(), dy, N * sizeof(float), cudaMemcpyDeviceToHost);
  double sum = 0;
  for (float v : y) sum += v;
  printf("last = %.1f, sum = %.1f\n", y[N - 1], sum);
  printf("kernel time %f ms, %f GB/s\n", ms, N * 12.0 / ms / 1e6);
  cudaEventDestroy(start); cudaEventDestroy(stop);
  cudaFree(dx); cudaFree(dy);
}
