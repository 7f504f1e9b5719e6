/* The right answer for the scan of rows, worked out the plain way: a thread walks along each row. */

__global__ void walk_rows(const int *in, int *out, int rows, int cols)
{
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    int sum = 0;
    for (int i = row * cols; i < (row + 1) * cols; i++) {
        sum += in[i];
        out[i] = sum;
    }
}

extern "C" void solve(const int *in, int *out, int rows, int cols)
{
    walk_rows<<<(rows + 31) / 32, 32>>>(in, out, rows, cols);
}
