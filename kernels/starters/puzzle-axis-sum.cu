__global__ void sums(const int *in, int *out, int rows, int cols)
{
    int col = threadIdx.x;
    if (col < cols) {
        // Your turn: add up this column, and set out[col].
    }
}
