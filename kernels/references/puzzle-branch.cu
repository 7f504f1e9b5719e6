/* Doubles the elements at even indices, and negates the others. One thread does it all. */

__global__ void reference(const int *in, int *out, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = i % 2 == 0 ? 2 * in[i] : -in[i];
}

extern "C" void solve(const int *in, int *out, int n)
{
    reference<<<1, 1>>>(in, out, n);
}
