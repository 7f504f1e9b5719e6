/* Launches one block, with a thread for each row of four. */

extern "C" void solve(const int *in, int *out, int rows)
{
    fours<<<1, rows>>>(in, out);
}
