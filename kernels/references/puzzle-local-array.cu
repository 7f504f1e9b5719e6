/* Counts the zeros, ones and twos of each row. One thread does it all. */

__global__ void reference(const int *in, int *out, int rows, int cols)
{
    for (int i = 0; i < 3 * rows; i++)
        out[i] = 0;
    for (int i = 0; i < rows * cols; i++)
        out[i / cols * 3 + in[i]]++;
}

extern "C" void solve(const int *in, int *out, int rows, int cols)
{
    reference<<<1, 1>>>(in, out, rows, cols);
}
