/* Multiplies every element of a by every element of b. One thread does it all. */

__global__ void reference(const int *a, const int *b, int *out, int rows, int cols)
{
    for (int row = 0; row < rows; row++)
        for (int col = 0; col < cols; col++)
            out[row * cols + col] = a[row] * b[col];
}

extern "C" void solve(const int *a, const int *b, int *out, int rows, int cols)
{
    reference<<<1, 1>>>(a, b, out, rows, cols);
}
