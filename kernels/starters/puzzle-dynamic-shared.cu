__global__ void rotate(const int *in, int *out, int n)
{
    __shared__ int tile[1024];
    int t = threadIdx.x;
    tile[t] = in[t];
    __syncthreads(); // no slot is read before it is written
    out[t] = tile[(t + 1) % n];
}
