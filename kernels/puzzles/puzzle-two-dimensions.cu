/* Each thread fills one element, from the same column of the opposite row. */

__global__ void flip(const int *in, int *out, int rows, int cols)
{
    int row = threadIdx.y, col = threadIdx.x;
    out[row * cols + col] = in[(rows - 1 - row) * cols + col];
}
