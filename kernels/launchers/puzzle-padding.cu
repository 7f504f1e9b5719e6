/* Launches one warp, with a thread for each column. */

extern "C" void solve(const int *in, int *out, int rows)
{
    mirror<<<1, 32>>>(in, out, rows);
}
