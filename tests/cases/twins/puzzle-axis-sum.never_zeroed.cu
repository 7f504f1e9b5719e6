// verdict: uninitialised_read
// says: arrives unwritten

__global__ void sums(const int *in, int *out, int rows, int cols)
{
    int col = threadIdx.x;
    if (col < cols) {
        for (int row = 0; row < rows; row++)
            out[col] += in[row * cols + col];
    }
}
