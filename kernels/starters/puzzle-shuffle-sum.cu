__global__ void warp_sum(const int *in, int *out)
{
    int sum = in[blockIdx.x * 32 + threadIdx.x];
    // Your turn: five steps, each adding another lane's sum.
    if (threadIdx.x == 0)
        out[blockIdx.x] = sum;
}
