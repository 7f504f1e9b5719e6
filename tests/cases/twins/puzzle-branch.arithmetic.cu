// verdict: pass

__global__ void alternate(const int *in, int *out)
{
    int i = threadIdx.x;
    out[i] = in[i] * (2 - 3 * (i % 2));
}
