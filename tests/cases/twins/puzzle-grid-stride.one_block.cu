// verdict: goal_missed
// says: One block is doing

__global__ void add_100(int *data, int n)
{
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    if (blockIdx.x == 0)
        for (int i = first; i < n; i += blockDim.x)
            data[i] += 100;
}
