/* Adds 100 to every element. One thread does it all. */

__global__ void reference(const int *in, int *out, int each)
{
    for (int i = 0; i < 32 * each; i++)
        out[i] = in[i] + 100;
}

extern "C" void solve(const int *in, int *out, int each)
{
    reference<<<1, 1>>>(in, out, each);
}
