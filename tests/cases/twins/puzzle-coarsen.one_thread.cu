// verdict: goal_missed
// says: One thread is doing the work of many

__global__ void negate(int *data, int n)
{
    int t = threadIdx.x;
    if (t == 0)
        for (int i = 0; i < n; i++)
            data[i] = -data[i];
}
