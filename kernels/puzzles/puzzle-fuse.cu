/* One pass does both steps, so the value between them never leaves its register. */

__global__ void scale_add(const int *a, const int *b, int *out, int n)
{
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        out[i] = 10 * a[i] + b[i];
}
