__global__ void flip(const int *in, int *out, int n)
{
    __shared__ int tile[4];
    int t = threadIdx.x, first = blockIdx.x * 4, count = min(n - first, 4);
    if (t < count)
        tile[t] = in[first + t];
    __syncthreads();
    if (t < count)
        out[first + t] = tile[count - 1 - t];
}
