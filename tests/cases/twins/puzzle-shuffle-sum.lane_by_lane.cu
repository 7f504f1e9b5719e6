// verdict: goal_missed
// says: Halve the distance

__global__ void warp_sum(const int *in, int *out)
{
    int sum = in[blockIdx.x * 32 + threadIdx.x];
    int mine = sum;
    for (int d = 1; d < 32; d++)
        sum += __shfl_down_sync(0xffffffff, mine, d);
    if (threadIdx.x == 0)
        out[blockIdx.x] = sum;
}
