/* Launches one block, with a thread for each element. */

extern "C" void solve(int *data, int n, int rounds)
{
    spread<<<1, n>>>(data, rounds);
}
