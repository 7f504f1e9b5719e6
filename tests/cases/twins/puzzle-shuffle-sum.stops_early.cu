// verdict: wrong_result
// says: is off by one

__global__ void warp_sum(const int *in, int *out)
{
    int sum = in[blockIdx.x * 32 + threadIdx.x];
    for (int d = 16; d > 1; d /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, d);
    if (threadIdx.x == 0)
        out[blockIdx.x] = sum;
}
