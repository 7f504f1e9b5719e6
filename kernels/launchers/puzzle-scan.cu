/* Launches one block, with a thread for each element. */

extern "C" void solve(int *data, int n)
{
    scan<<<1, n>>>(data, n);
}
