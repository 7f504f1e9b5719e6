// verdict: goal_missed
// says: One thread is doing the work of many

__global__ void reverse(const int *in, int *out, int n)
{
    __shared__ int tile[64];
    int t = threadIdx.x;
    tile[t] = in[t];
    __syncthreads();
    if (t == 0)
        for (int k = 0; k < n; k++)
            out[k] = tile[n - 1 - k];
}
