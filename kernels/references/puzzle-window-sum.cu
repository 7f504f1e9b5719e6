/* Adds each element to its two neighbours, with zeros beyond the ends. One thread does it all. */

__global__ void reference(const int *in, int *out, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = (i > 0 ? in[i - 1] : 0) + in[i] + (i + 1 < n ? in[i + 1] : 0);
}

extern "C" void solve(const int *in, int *out, int n)
{
    reference<<<1, 1>>>(in, out, n);
}
