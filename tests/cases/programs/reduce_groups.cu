// Computes a dot product and counts its positive terms with cooperative groups.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cstdio>
namespace cg = cooperative_groups;

__global__ void dot(const float *a, const float *b, int n, float *total, int *positive) {
  __shared__ float partial[4];
  cg::thread_block block = cg::this_thread_block();
  auto warp = cg::tiled_partition<32>(block);
  int i = block.group_index().x * block.size() + block.thread_rank();
  float term = i < n ? a[i] * b[i] : 0.0f;
  unsigned votes = warp.ballot(term > 0);
  float sum = cg::reduce(warp, term, cg::plus<float>());
  if (warp.thread_rank() == 0) {
    partial[warp.meta_group_rank()] = sum;
    atomicAdd(positive, __popc(votes));
  }
  block.sync();
  if (block.thread_rank() == 0) atomicAdd(total, partial[0] + partial[1] + partial[2] + partial[3]);
}

int main() {
  const int n = 3000;
  float *a, *b, *total;
  int *positive;
  cudaMallocManaged(&a, n * sizeof(float));
  cudaMallocManaged(&b, n * sizeof(float));
  cudaMallocManaged(&total, sizeof(float));
  cudaMallocManaged(&positive, sizeof(int));
  for (int i = 0; i < n; i++) { a[i] = i % 9 - 3; b[i] = 0.5f * (i % 5); }
  *total = 0;
  *positive = 0;
  dot<<<(n + 127) / 128, 128>>>(a, b, n, total, positive);
  cudaDeviceSynchronize();
  printf("dot = %.1f with %d positive terms\n", *total, *positive);
  cudaFree(a); cudaFree(b); cudaFree(total); cudaFree(positive);
}
