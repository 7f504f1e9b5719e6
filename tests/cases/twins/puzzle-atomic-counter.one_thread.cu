// verdict: goal_missed
// says: One thread is doing the work of many

__global__ void positives(const int *in, int *count, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == 0)
        for (int k = 0; k < n; k++)
            count[0] += in[k] > 0;
}
