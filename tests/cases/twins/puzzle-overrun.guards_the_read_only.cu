// verdict: out_of_bounds
// says: past the end of out

__global__ void gaps(const int *in, int *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = (i + 1 < n ? in[i + 1] : 0) - in[i];
}
