__global__ void relay(int *out)
{
    __shared__ int s;
    if (threadIdx.x == 0)
        s = 1;
    __syncwarp();
    out[threadIdx.x] = s;
    if (threadIdx.x != 13)
        __syncwarp(~(1u << 13));
    if (threadIdx.x == 0)
        s = 2;
}
