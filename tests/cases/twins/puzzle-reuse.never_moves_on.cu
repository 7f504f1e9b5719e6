// verdict: wrong_result
// says: does not belong in it

__global__ void rises(const int *in, int *out, int rows, int cols)
{
    int col = threadIdx.x;
    int above = in[col];
    for (int row = 0; row < rows; row++)
        out[row * cols + col] = in[(row + 1) * cols + col] - above;
}
