__global__ void twice(const int *in, int *out, int cols)
{
    int col = threadIdx.x;
    for (int row = 0; row < 3; row++)
        out[row * cols + col] = 2 * in[row * cols + col];
}
