/* Subtracts each element from the next. One thread does it all. */

__global__ void reference(const int *in, int *out, int n)
{
    for (int i = 1; i < n; i++)
        out[i - 1] = in[i] - in[i - 1];
}

extern "C" void solve(const int *in, int *out, int n)
{
    reference<<<1, 1>>>(in, out, n);
}
