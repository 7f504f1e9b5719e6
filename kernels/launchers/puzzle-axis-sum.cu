/* Launches one block of 32 threads, which is at least one for each column. */

extern "C" void solve(const int *in, int *out, int rows, int cols)
{
    sums<<<1, 32>>>(in, out, rows, cols);
}
