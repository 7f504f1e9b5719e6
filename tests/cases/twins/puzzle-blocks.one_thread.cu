// verdict: goal_missed
// says: One thread is doing the work of many

__global__ void twice(const int *in, int *out)
{
    if (blockIdx.x == 0 && threadIdx.x == 0)
        for (int i = 0; i < gridDim.x * blockDim.x; i++)
            out[i] = 2 * in[i];
}
