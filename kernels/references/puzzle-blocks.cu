/* Doubles every element. One thread does it all. */

__global__ void reference(const int *in, int *out, int blocks, int threads)
{
    for (int i = 0; i < blocks * threads; i++)
        out[i] = 2 * in[i];
}

extern "C" void solve(const int *in, int *out, int blocks, int threads)
{
    reference<<<1, 1>>>(in, out, blocks, threads);
}
