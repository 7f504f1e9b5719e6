// verdict: out_of_bounds
// says: past the end of in

__global__ void window(const int *in, int *out, int n)
{
    int i = threadIdx.x;
    int sum = in[i];
    if (i > 0)
        sum += in[i - 1];
    if (i < n)
        sum += in[i + 1];
    out[i] = sum;
}
