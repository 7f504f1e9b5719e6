/* Subtracts each row of a matrix from the next. One thread does it all. */

__global__ void reference(const int *in, int *out, int rows, int cols)
{
    for (int i = 0; i < rows * cols; i++)
        out[i] = in[i + cols] - in[i];
}

extern "C" void solve(const int *in, int *out, int rows, int cols)
{
    reference<<<1, 1>>>(in, out, rows, cols);
}
