/* Doubles every element of three rows. One thread does it all. */

__global__ void reference(const int *in, int *out, int cols)
{
    for (int i = 0; i < 3 * cols; i++)
        out[i] = 2 * in[i];
}

extern "C" void solve(const int *in, int *out, int cols)
{
    reference<<<1, 1>>>(in, out, cols);
}
