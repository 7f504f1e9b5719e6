// verdict: wrong_result
// says: it was read, but never used

__global__ void twice(const int *in, int *out, int cols)
{
    int col = threadIdx.x;
    int x;
    for (int row = 0; row < 3; row++)
        x = in[row * cols + col];
    for (int row = 0; row < 3; row++)
        out[row * cols + col] = 2 * x;
}
