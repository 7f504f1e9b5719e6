// verdict: pass

__global__ void window(const int *in, int *out, int n)
{
    int i = threadIdx.x;
    int sum = in[i];
    sum = 0;
    for (int j = i - 1; j <= i + 1; j++)
        if (j >= 0 && j < n)
            sum += in[j];
    out[i] = sum;
}
