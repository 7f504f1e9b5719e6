/* Multiplies two arrays element by element. One thread does it all. */

__global__ void reference(const int *a, const int *b, int *out, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = a[i] * b[i];
}

extern "C" void solve(const int *a, const int *b, int *out, int n)
{
    reference<<<1, 1>>>(a, b, out, n);
}
