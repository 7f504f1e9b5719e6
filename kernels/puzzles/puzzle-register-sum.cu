/* The running total stays in a register, and reaches global memory once. */

__global__ void row_sums(const int *in, int *out, int cols)
{
    int row = threadIdx.x;
    int sum = 0;
    for (int col = 0; col < cols; col++)
        sum += in[row * cols + col];
    out[row] = sum;
}
