// verdict: out_of_bounds
// says: past the end of a

__global__ void table(const int *a, const int *b, int *out, int cols)
{
    int row = threadIdx.y, col = threadIdx.x;
    int i = row * cols + col;
    out[i] = a[i] * b[i];
}
