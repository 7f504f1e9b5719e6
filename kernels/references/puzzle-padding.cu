/* Reverses each row of 32. One thread does it all. */

__global__ void reference(const int *in, int *out, int rows)
{
    for (int row = 0; row < rows; row++)
        for (int col = 0; col < 32; col++)
            out[row * 32 + col] = in[row * 32 + 31 - col];
}

extern "C" void solve(const int *in, int *out, int rows)
{
    reference<<<1, 1>>>(in, out, rows);
}
