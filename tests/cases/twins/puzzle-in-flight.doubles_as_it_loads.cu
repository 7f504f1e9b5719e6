// verdict: pass

__global__ void twice(const int *in, int *out, int cols)
{
    int col = threadIdx.x;
    int a = 2 * in[col], b = 2 * in[cols + col], c = 2 * in[2 * cols + col];
    out[col] = a;
    out[cols + col] = b;
    out[2 * cols + col] = c;
}
