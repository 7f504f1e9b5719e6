/* Moves each element one place to the left, and the first to the end. One thread does it all. */

__global__ void reference(const int *in, int *out, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = in[(i + 1) % n];
}

extern "C" void solve(const int *in, int *out, int n)
{
    reference<<<1, 1>>>(in, out, n);
}
