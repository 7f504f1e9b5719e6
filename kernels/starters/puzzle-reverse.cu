__global__ void reverse(const int *in, int *out, int n)
{
    __shared__ int tile[64];
    int t = threadIdx.x;
    tile[t] = in[t];
    // Your turn: wait for the others, then set out[t] from tile.
}
