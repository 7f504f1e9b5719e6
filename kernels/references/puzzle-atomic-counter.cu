/* Counts the elements above zero. One thread does it all. */

__global__ void reference(const int *in, int *count, int n)
{
    for (int i = 0; i < n; i++)
        if (in[i] > 0)
            count[0]++;
}

extern "C" void solve(const int *in, int *count, int n)
{
    reference<<<1, 1>>>(in, count, n);
}
