// Sorts, scans and sums each block's keys with CUB's block primitives.
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cstdio>

__global__ void process(int *keys, int *prefix, int *sums) {
  using Sort = cub::BlockRadixSort<int, 64, 4>;
  using Scan = cub::BlockScan<int, 64>;
  using Reduce = cub::BlockReduce<int, 64>;
  __shared__ Sort::TempStorage sortSpace;
  __shared__ Scan::TempStorage scanSpace;
  __shared__ Reduce::TempStorage reduceSpace;
  int mine[4], before[4], base = blockIdx.x * 256 + threadIdx.x * 4;
  for (int k = 0; k < 4; k++) mine[k] = keys[base + k];
  Sort(sortSpace).Sort(mine);
  Scan(scanSpace).ExclusiveSum(mine, before);
  int sum = Reduce(reduceSpace).Sum(mine);
  for (int k = 0; k < 4; k++) { keys[base + k] = mine[k]; prefix[base + k] = before[k]; }
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

int main() {
  int *keys, *prefix, *sums;
  cudaMallocManaged(&keys, 768 * sizeof(int));
  cudaMallocManaged(&prefix, 768 * sizeof(int));
  cudaMallocManaged(&sums, 3 * sizeof(int));
  for (int i = 0; i < 768; i++) keys[i] = i * 613 % 1000 - 200;
  process<<<3, 64>>>(keys, prefix, sums);
  cudaDeviceSynchronize();
  for (int b = 0; b < 3; b++)
    printf("block %d: min %d, max %d, lower half %d, sum %d\n", b, keys[b * 256], keys[b * 256 + 255], prefix[b * 256 + 128], sums[b]);
  cudaFree(keys); cudaFree(prefix); cudaFree(sums);
}
