/* Adds 100 to every element. One thread does it all. */

__global__ void reference(int *data, int n, int blocks, int threads)
{
    for (int i = 0; i < n; i++)
        data[i] += 100;
}

extern "C" void solve(int *data, int n, int blocks, int threads)
{
    reference<<<1, 1>>>(data, n, blocks, threads);
}
