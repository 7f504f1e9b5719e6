// verdict: pass

__global__ void warp_sum(const int *in, int *out)
{
    int sum = in[blockIdx.x * 32 + threadIdx.x];
    for (int d = 1; d < 32; d *= 2)
        sum += __shfl_xor_sync(0xffffffff, sum, d);
    if (threadIdx.x == 0)
        out[blockIdx.x] = sum;
}
