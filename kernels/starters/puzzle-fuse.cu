__global__ void scale_add(const int *a, const int *b, int *out, int n)
{
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        out[i] = 10 * a[i];
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        out[i] += b[i];
}
