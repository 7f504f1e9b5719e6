// verdict: pass

__global__ void window(const int *in, int *out, int n)
{
    __shared__ int tile[6];
    int t = threadIdx.x, i = 4 * blockIdx.x + t;
    tile[t + 1] = in[i];
    if (t == 0) {
        tile[0] = i > 0 ? in[i - 1] : 0;
        tile[5] = i + 4 < n ? in[i + 4] : 0;
    }
    __syncthreads(); // no slot is read before it is written
    out[i] = tile[t] + tile[t + 1] + tile[t + 2];
}
