/* The threads exchange their elements in shared memory, with a barrier between the writes and
 * the reads. */

__global__ void reverse(const int *in, int *out, int n)
{
    __shared__ int tile[64];
    int t = threadIdx.x;
    tile[t] = in[t];
    __syncthreads(); // no slot is read before it is written
    out[t] = tile[n - 1 - t];
}
