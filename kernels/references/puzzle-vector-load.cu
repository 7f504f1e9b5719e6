/* Adds up each row of four. One thread does it all. */

__global__ void reference(const int *in, int *out, int rows)
{
    for (int row = 0; row < rows; row++)
        out[row] = in[4 * row] + in[4 * row + 1] + in[4 * row + 2] + in[4 * row + 3];
}

extern "C" void solve(const int *in, int *out, int rows)
{
    reference<<<1, 1>>>(in, out, rows);
}
