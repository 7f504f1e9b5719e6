// verdict: pass

__global__ void sums(const int *in, int *out, int rows, int cols)
{
    int col = threadIdx.x;
    if (col < cols) {
        out[col] = 0;
        for (int row = 0; row < rows; row++)
            out[col] += in[row * cols + col];
    }
}
