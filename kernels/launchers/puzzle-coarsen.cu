/* Launches one block, with a thread for every three elements. */

extern "C" void solve(int *data, int n)
{
    negate<<<1, (n + 2) / 3>>>(data, n);
}
