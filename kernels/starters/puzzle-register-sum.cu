__global__ void row_sums(const int *in, int *out, int cols)
{
    int row = threadIdx.x;
    out[row] = 0;
    for (int col = 0; col < cols; col++)
        out[row] += in[row * cols + col];
}
