/* Launches one block in the shape of the matrix. */

extern "C" void solve(const int *in, int *out, int rows, int cols)
{
    flip<<<1, dim3(cols, rows)>>>(in, out, rows, cols);
}
