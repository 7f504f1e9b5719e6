// verdict: pass

__global__ void reverse(const int *in, int *out, int n)
{
    __shared__ int tile[64];
    int t = threadIdx.x;
    tile[t] = in[t];
    __syncthreads();
    out[n - 1 - t] = tile[t];
}
