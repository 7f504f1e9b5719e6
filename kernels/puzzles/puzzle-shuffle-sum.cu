/* The lanes add up by halves, passing their sums through shuffles. */

__global__ void warp_sum(const int *in, int *out)
{
    int sum = in[blockIdx.x * 32 + threadIdx.x];
    for (int d = 16; d > 0; d /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, d);
    if (threadIdx.x == 0)
        out[blockIdx.x] = sum;
}
