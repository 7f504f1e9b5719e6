/* Launches one block, with a thread and an int of dynamic shared memory for each element. */

extern "C" void solve(const int *in, int *out, int n)
{
    rotate<<<1, n, n * sizeof(int)>>>(in, out, n);
}
