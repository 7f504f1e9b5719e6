/* Each thread walks down one column, and keeps its own total. */

__global__ void sums(const int *in, int *out, int rows, int cols)
{
    int col = threadIdx.x;
    if (col < cols) {
        int sum = 0;
        for (int row = 0; row < rows; row++)
            sum += in[row * cols + col];
        out[col] = sum;
    }
}
