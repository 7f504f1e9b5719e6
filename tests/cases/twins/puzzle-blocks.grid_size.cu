// verdict: out_of_bounds
// says: when blocks and threads are equal

__global__ void twice(const int *in, int *out)
{
    int i = blockIdx.x * gridDim.x + threadIdx.x;
    out[i] = 2 * in[i];
}
