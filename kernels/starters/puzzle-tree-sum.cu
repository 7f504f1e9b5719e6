__global__ void total(const int *in, int *out, int n)
{
    __shared__ int tile[64];
    int t = threadIdx.x;
    tile[t] = in[t];
    __syncthreads(); // every slot is written before any is read
    for (int half = n / 2; half > 0; half /= 2) {
        // Your turn: one step of the sum.
    }
    if (t == 0)
        out[0] = tile[0];
}
