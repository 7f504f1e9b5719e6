/* Launches one block, with a thread for each row. */

extern "C" void solve(const int *in, int *out, int rows, int cols)
{
    count<<<1, rows>>>(in, out, cols);
}
