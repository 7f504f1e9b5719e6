/* A row of threads shares one element of a, and a column shares one element of b. */

__global__ void table(const int *a, const int *b, int *out, int cols)
{
    int row = threadIdx.y, col = threadIdx.x;
    out[row * cols + col] = a[row] * b[col];
}
