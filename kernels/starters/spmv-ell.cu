/* Multiplies x by a sparse matrix A again and again: y = A * (A * ... (A * x)), with `steps`
 * products in all, at least 1. A is rows x rows, in CSR form. No row has more than `width` entries
 * and most have nearly that many, but a row may be empty. x must not change.
 *
 * This version is right, but in every product the lanes of a warp read a row apart. */

constexpr int BLOCK = 256;

__global__ void spmv(const int *row_start, const int *column, const float *value, const float *x,
                     float *y, int rows)
{
    const int row = blockIdx.x * BLOCK + threadIdx.x;
    if (row >= rows)
        return;
    const int end = row_start[row + 1];
    float sum = 0.0f;
    for (int e = row_start[row]; e < end; e++)
        sum += value[e] * x[column[e]];
    y[row] = sum;
}

extern "C" void solve(const int *row_start, const int *column, const float *value, const float *x,
                      float *y, int rows, int width, int steps)
{
    const int blocks = (rows + BLOCK - 1) / BLOCK;
    float *spare;
    cudaMalloc(&spare, rows * sizeof(float));

    /* The products write to spare and y in turn, so that the last writes to y. */
    const float *from = x;
    for (int left = steps; left > 0; left--) {
        float *to = left % 2 == 1 ? y : spare;
        spmv<<<blocks, BLOCK>>>(row_start, column, value, from, to, rows);
        from = to;
    }

    cudaFree(spare);
}
