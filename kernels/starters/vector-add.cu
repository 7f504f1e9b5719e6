/* c[i] = a[i] + b[i] for every i below n, with one thread for each element.
 * All three are device pointers, and n is at least 1. */

__global__ void add(const float *a, const float *b, float *c, int n)
{
    /* Your turn: work out this thread's element and, if there is one, add it. */
}

extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    const int block = 256;
    const int grid = 1; /* Your turn: enough blocks to cover n. */
    add<<<grid, block>>>(a, b, c, n);
}
