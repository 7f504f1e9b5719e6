// verdict: pass

__global__ void gaps(const int *in, int *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i > 0 && i < n)
        out[i - 1] = in[i] - in[i - 1];
}
