/* Launches one block, with a thread for each element. */

extern "C" void solve(const int *a, const int *b, int *out, int n)
{
    multiply<<<1, n>>>(a, b, out);
}
