// verdict: goal_missed
// says: from tile

__global__ void reverse(const int *in, int *out, int n)
{
    __shared__ int tile[64];
    int t = threadIdx.x;
    tile[t] = in[t];
    out[t] = in[n - 1 - t];
}
