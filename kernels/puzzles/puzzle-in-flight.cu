/* Each thread issues all of its loads before it uses any, so their latencies overlap. */

__global__ void twice(const int *in, int *out, int cols)
{
    int col = threadIdx.x;
    int x[3];
    for (int row = 0; row < 3; row++)
        x[row] = in[row * cols + col];
    for (int row = 0; row < 3; row++)
        out[row * cols + col] = 2 * x[row];
}
