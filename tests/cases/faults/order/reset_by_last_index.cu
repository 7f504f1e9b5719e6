__device__ unsigned finished;
__global__ void gather(volatile int *part, int *total)
{
    if (threadIdx.x)
        return;
    part[blockIdx.x] = blockIdx.x;
    __threadfence();
    if (atomicAdd(&finished, 1) >= gridDim.x || blockIdx.x != gridDim.x - 1)
        return;
    int sum = 0;
    for (int b = 0; b < gridDim.x; b++)
        sum += part[b];
    *total = sum;
    finished = 0;
}
