/* Each thread skips the blocks before its own, and then counts on to its place. */

__global__ void twice(const int *in, int *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = 2 * in[i];
}
