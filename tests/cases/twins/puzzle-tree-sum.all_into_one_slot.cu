// verdict: goal_missed
// says: take turns

__global__ void total(const int *in, int *out, int n)
{
    __shared__ int tile[64];
    int t = threadIdx.x;
    tile[t] = in[t];
    __syncthreads(); // every slot is written before any is read
    for (int half = n / 2; half > 0; half /= 2) {
        if (t < half)
            atomicAdd(&tile[0], tile[t + half]);
        __syncthreads();
    }
    if (t == 0)
        out[0] = tile[0];
}
