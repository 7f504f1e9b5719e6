/* The launch decides how long the shared array is. */

__global__ void rotate(const int *in, int *out, int n)
{
    extern __shared__ int tile[];
    int t = threadIdx.x;
    tile[t] = in[t];
    __syncthreads(); // no slot is read before it is written
    out[t] = tile[(t + 1) % n];
}
