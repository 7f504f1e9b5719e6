/* Adds up each row of a matrix. One thread does it all. */

__global__ void reference(const int *in, int *out, int rows, int cols)
{
    for (int i = 0; i < rows * cols; i++)
        out[i / cols] = (i % cols == 0 ? 0 : out[i / cols]) + in[i];
}

extern "C" void solve(const int *in, int *out, int rows, int cols)
{
    reference<<<1, 1>>>(in, out, rows, cols);
}
