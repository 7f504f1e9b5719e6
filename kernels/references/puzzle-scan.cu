/* Turns an array into its running totals. One thread does it all. */

__global__ void reference(int *data, int n)
{
    for (int i = 1; i < n; i++)
        data[i] += data[i - 1];
}

extern "C" void solve(int *data, int n)
{
    reference<<<1, 1>>>(data, n);
}
