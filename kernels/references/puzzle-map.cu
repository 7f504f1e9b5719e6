/* Adds 10 to every element. One thread does it all. */

__global__ void reference(const int *in, int *out, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = in[i] + 10;
}

extern "C" void solve(const int *in, int *out, int n)
{
    reference<<<1, 1>>>(in, out, n);
}
