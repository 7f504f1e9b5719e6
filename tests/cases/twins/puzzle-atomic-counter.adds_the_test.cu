// verdict: pass

__global__ void positives(const int *in, int *count, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(count, in[i] > 0);
}
