// verdict: goal_missed
// says: One thread is doing the work of many

__global__ void spread(int *data, int rounds)
{
    __shared__ int s[32];
    int t = threadIdx.x;
    s[t] = data[t];
    for (int round = 0; round < rounds; round++) {
        __syncthreads(); // the slots are written before they are read
        if (t == 0)
            for (int k = blockDim.x - 1; k > 0; k--)
                s[k] += s[k - 1];
        __syncthreads();
    }
    data[t] = s[t];
}
