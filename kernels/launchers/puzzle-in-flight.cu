/* Launches one block, with a thread for each column. */

extern "C" void solve(const int *in, int *out, int cols)
{
    twice<<<1, cols>>>(in, out, cols);
}
