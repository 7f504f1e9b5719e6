// verdict: pass

__global__ void twice(const int *in, int *out)
{
    int i = threadIdx.x * gridDim.x + blockIdx.x;
    out[i] = 2 * in[i];
}
