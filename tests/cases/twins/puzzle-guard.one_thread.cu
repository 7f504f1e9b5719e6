// verdict: goal_missed
// says: One thread is doing the work of many

__global__ void square(const int *in, int *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == 0)
        for (int k = 0; k < n; k++)
            out[k] = in[k] * in[k];
}
