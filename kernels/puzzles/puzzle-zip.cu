/* Each thread multiplies one pair of elements. */

__global__ void multiply(const int *a, const int *b, int *out)
{
    int i = threadIdx.x;
    out[i] = a[i] * b[i];
}
