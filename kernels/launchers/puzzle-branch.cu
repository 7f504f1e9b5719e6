/* Launches one block of two warps, with a thread for each of the 64 elements. */

extern "C" void solve(const int *in, int *out, int n)
{
    alternate<<<1, n>>>(in, out);
}
