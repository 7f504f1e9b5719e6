// verdict: goal_missed
// says: one after another

__global__ void scan(int *data, int n)
{
    __shared__ int s[64];
    int t = threadIdx.x;
    s[t] = data[t];
    for (int d = 1; d < n; d *= 2) {
        __syncthreads(); // the slots are written before they are read
        if (t == 0 && d == 1)
            for (int k = 1; k < n; k++)
                s[k] += s[k - 1];
        __syncthreads();
    }
    data[t] = s[t];
}
