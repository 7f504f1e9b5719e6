// verdict: out_of_bounds
// says: more than the 32 elements of tile

__global__ void rotate(const int *in, int *out, int n)
{
    __shared__ int tile[32];
    int t = threadIdx.x;
    tile[t] = in[t];
    __syncthreads(); // no slot is read before it is written
    out[t] = tile[(t + 1) % n];
}
