/* y = A * x, for a sparse matrix A of rows x cols with `entries` stored entries, in CSR form.
 * Row r has the entries from row_start[r] up to, but not including, row_start[r + 1]. Entry e has
 * the value value[e], and lies in column column[e]. A row may be empty or very long. Its entries
 * come in any order, and two that lie in one column both count.
 *
 * This version is right, but the lanes of a warp read far apart, and wait for its longest row. */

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
                      float *y, int rows, int cols, int entries)
{
    spmv<<<(rows + BLOCK - 1) / BLOCK, BLOCK>>>(row_start, column, value, x, y, rows);
}
