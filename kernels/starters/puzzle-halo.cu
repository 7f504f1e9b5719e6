__global__ void window(const int *in, int *out, int n)
{
    __shared__ int tile[6];
    int t = threadIdx.x, i = 4 * blockIdx.x + t;
    tile[t + 1] = in[i];
    // Your turn: fill tile[0] and tile[5].
    __syncthreads(); // no slot is read before it is written
    out[i] = tile[t] + tile[t + 1] + tile[t + 2];
}
