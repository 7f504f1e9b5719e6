/* Gathers the first, second and third fields of n structs into three arrays. One thread does
 * it all. */

__global__ void reference(const int *in, int *out, int n)
{
    for (int i = 0; i < 3 * n; i++)
        out[i % 3 * n + i / 3] = in[i];
}

extern "C" void solve(const int *in, int *out, int n)
{
    reference<<<1, 1>>>(in, out, n);
}
