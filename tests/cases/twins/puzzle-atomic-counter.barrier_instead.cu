// verdict: race
// says: use atomicAdd

__global__ void positives(const int *in, int *count, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    __syncthreads();
    if (i < n && in[i] > 0)
        count[0] += 1;
    __syncthreads();
}
