// verdict: goal_missed
// says: just one thread

__global__ void window(const int *in, int *out, int n)
{
    __shared__ int tile[6];
    int t = threadIdx.x, i = 4 * blockIdx.x + t;
    tile[t + 1] = in[i];
    int first = i - t;
    tile[0] = first > 0 ? in[first - 1] : 0;
    tile[5] = first + 4 < n ? in[first + 4] : 0;
    __syncthreads(); // no slot is read before it is written
    out[i] = tile[t] + tile[t + 1] + tile[t + 2];
}
