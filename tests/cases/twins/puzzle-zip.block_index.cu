// verdict: wrong_result
// says: never uses threadIdx.x

__global__ void multiply(const int *a, const int *b, int *out)
{
    int i = blockIdx.x;
    out[i] = a[i] * b[i];
}
