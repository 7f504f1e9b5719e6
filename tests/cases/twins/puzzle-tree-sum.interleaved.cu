// verdict: pass

__global__ void total(const int *in, int *out, int n)
{
    __shared__ int tile[64];
    int t = threadIdx.x;
    tile[t] = in[t];
    __syncthreads(); // every slot is written before any is read
    for (int half = n / 2; half > 0; half /= 2) {
        int gap = n / (2 * half);
        if (t % (2 * gap) == 0)
            tile[t] += tile[t + gap];
        __syncthreads();
    }
    if (t == 0)
        out[0] = tile[0];
}
