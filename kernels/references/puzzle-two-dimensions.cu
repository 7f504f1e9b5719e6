/* Puts the rows of a matrix in the opposite order. One thread does it all. */

__global__ void reference(const int *in, int *out, int rows, int cols)
{
    for (int row = 0; row < rows; row++)
        for (int col = 0; col < cols; col++)
            out[row * cols + col] = in[(rows - 1 - row) * cols + col];
}

extern "C" void solve(const int *in, int *out, int rows, int cols)
{
    reference<<<1, 1>>>(in, out, rows, cols);
}
