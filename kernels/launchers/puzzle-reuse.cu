/* Launches one block, with a thread for each column. The input has one row more than the
 * output. */

extern "C" void solve(const int *in, int *out, int rows, int cols)
{
    rises<<<1, cols>>>(in, out, rows, cols);
}
