// verdict: uninitialised_read
// says: tile[0], which was never written

__global__ void window(const int *in, int *out, int n)
{
    __shared__ int tile[6];
    int t = threadIdx.x, i = 4 * blockIdx.x + t;
    tile[t + 1] = in[i];
    if (t == 0 && i > 0)
        tile[0] = in[i - 1];
    if (t == 3 && i + 1 < n)
        tile[5] = in[i + 1];
    __syncthreads(); // no slot is read before it is written
    out[i] = tile[t] + tile[t + 1] + tile[t + 2];
}
