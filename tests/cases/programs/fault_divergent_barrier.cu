// Adds the halves of a block in shared memory, with a barrier that only some threads reach.
#include <cstdio>

__global__ void normalise(float *values) {
  __shared__ float s[128];
  int t = threadIdx.x;
  s[t] = values[t];
  __syncthreads();
  if (t < 64) {
    s[t] += s[t + 64];
    __syncthreads(); // fault
  }
  values[t] /= 8128;
}

int main() {
  float h[128], *values;
  for (int i = 0; i < 128; i++) h[i] = i;
  cudaMalloc(&values, sizeof h);
  cudaMemcpy(values, h, sizeof h, cudaMemcpyHostToDevice);
  normalise<<<1, 128>>>(values);
  cudaMemcpy(h, values, sizeof h, cudaMemcpyDeviceToHost);
  printf("%g\n", h[127]);
}
