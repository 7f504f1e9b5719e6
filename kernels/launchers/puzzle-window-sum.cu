/* Launches one block, with a thread for each element. */

extern "C" void solve(const int *in, int *out, int n)
{
    window<<<1, n>>>(in, out, n);
}
