// Takes a numerically stable softmax of each row, one warp to a row.
#include <float.h>
#include <stdio.h>
#define ROWS 4
#define COLS 50

__global__ void softmax(const float *in, float *out) {
  const float *x = in + blockIdx.x * COLS;
  float top = -FLT_MAX, sum = 0.f;
  for (int c = threadIdx.x; c < COLS; c += 32) top = fmaxf(top, x[c]);
  for (int m = 16; m; m >>= 1) top = fmaxf(top, __shfl_xor_sync(~0u, top, m));
  for (int c = threadIdx.x; c < COLS; c += 32) sum += expf(x[c] - top);
  for (int m = 16; m; m >>= 1) sum += __shfl_xor_sync(~0u, sum, m);
  for (int c = threadIdx.x; c < COLS; c += 32) out[blockIdx.x * COLS + c] = expf(x[c] - top) / sum;
}

int main() {
  float h[ROWS][COLS], *in, *out;
  for (int r = 0; r < ROWS; r++)
    for (int c = 0; c < COLS; c++) h[r][c] = 100 + 0.25f * (r + 1) * ((c * 7 + r) % COLS);
  cudaMalloc(&in, sizeof(h));
  cudaMalloc(&out, sizeof(h));
  cudaMemcpy(in, h, sizeof(h), cudaMemcpyHostToDevice);
  softmax<<<ROWS, 32>>>(in, out);
  cudaMemcpy(h, out, sizeof(h), cudaMemcpyDeviceToHost);
  for (int r = 0; r < ROWS; r++) {
    int best = 0;
    float sum = 0;
    for (int c = 0; c < COLS; c++) { sum += h[r][c]; if (h[r][c] > h[r][best]) best = c; }
    printf("row %d: class %d with p = %.3f, total %.3f\n", r, best, h[r][best], sum);
  }
  cudaFree(in); cudaFree(out);
}
