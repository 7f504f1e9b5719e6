// verdict: pass

__global__ void rises(const int *in, int *out, int rows, int cols)
{
    int col = threadIdx.x;
    int below = in[rows * cols + col];
    for (int row = rows - 1; row >= 0; row--) {
        int above = in[row * cols + col];
        out[row * cols + col] = below - above;
        below = above;
    }
}
