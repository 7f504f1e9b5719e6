// verdict: pass

__global__ void rotate(const int *in, int *out, int n)
{
    extern __shared__ __align__(4) char bytes[];
    int *tile = (int *)bytes;
    int t = threadIdx.x;
    tile[t] = in[t];
    __syncthreads(); // no slot is read before it is written
    out[t] = tile[(t + 1) % n];
}
