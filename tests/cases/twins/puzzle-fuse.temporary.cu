// verdict: pass

__global__ void scale_add(const int *a, const int *b, int *out, int n)
{
    for (int i = threadIdx.x; i < n; i += 4) {
        int value = 10 * a[i];
        value += b[i];
        out[i] = value;
    }
}
