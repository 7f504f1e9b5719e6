// Adds managed arrays, and reads the result on the host without waiting for the kernel.
#include <iostream>

__global__ void add(int n, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += x[i];
}

int main() {
  const int n = 4096;
  float *x, *y;
  cudaMallocManaged(&x, n * sizeof(float));
  cudaMallocManaged(&y, n * sizeof(float));
  for (int i = 0; i < n; i++) {
    x[i] = 1.0f;
    y[i] = 2.0f;
  }
  add<<<n / 256, 256>>>(n, x, y);
  float sum = 0;
  for (int i = 0; i < n; i++)
    sum += y[i]; // fault
  std::cout << "sum " << sum << std::endl;
  cudaFree(x);
  cudaFree(y);
  return 0;
}
