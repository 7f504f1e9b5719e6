/* Launches one block in the shape of the table. */

extern "C" void solve(const int *a, const int *b, int *out, int rows, int cols)
{
    table<<<1, dim3(cols, rows)>>>(a, b, out, cols);
}
