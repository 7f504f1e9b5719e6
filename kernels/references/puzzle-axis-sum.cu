/* Adds up each column of a matrix. One thread does it all. */

__global__ void reference(const int *in, int *out, int rows, int cols)
{
    for (int col = 0; col < cols; col++) {
        out[col] = 0;
        for (int row = 0; row < rows; row++)
            out[col] += in[row * cols + col];
    }
}

extern "C" void solve(const int *in, int *out, int rows, int cols)
{
    reference<<<1, 1>>>(in, out, rows, cols);
}
