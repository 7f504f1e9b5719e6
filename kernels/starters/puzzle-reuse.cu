__global__ void rises(const int *in, int *out, int rows, int cols)
{
    int col = threadIdx.x;
    for (int row = 0; row < rows; row++) {
        int above = in[row * cols + col];
        int below = in[(row + 1) * cols + col];
        out[row * cols + col] = below - above;
    }
}
