// verdict: wrong_result
// says: at the ends of out

__global__ void window(const int *in, int *out, int n)
{
    int i = threadIdx.x;
    int sum = in[i];
    if (i > 0 && i < n - 1)
        sum += in[i - 1] + in[i + 1];
    out[i] = sum;
}
