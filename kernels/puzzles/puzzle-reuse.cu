/* Each thread carries the last element that it loaded into the next iteration. */

__global__ void rises(const int *in, int *out, int rows, int cols)
{
    int col = threadIdx.x;
    int above = in[col];
    for (int row = 0; row < rows; row++) {
        int below = in[(row + 1) * cols + col];
        out[row * cols + col] = below - above;
        above = below;
    }
}
