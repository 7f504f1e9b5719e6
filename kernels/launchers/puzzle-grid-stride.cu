/* Launches a grid whose size has nothing to do with the length of the array. */

extern "C" void solve(int *data, int n, int blocks, int threads)
{
    add_100<<<blocks, threads>>>(data, n);
}
