/* The matrix of the CSR lab, and its right answer, with a thread for each row. */

#include "uneven.cuh"

/* Row 256 takes the entries of the next 31 rows too, which makes it as long as a row can be. So the
 * longest row, which one goal depends on, is the same for every seed. */
__device__ int start_of_row(size_t i, int rows, int cols, int entries, unsigned seed)
{
    return uneven_start(i > 256 && i < 288 ? min(288, rows) : i, rows, entries, seed);
}

/* Most entries lie in a band 256 columns wide along the diagonal, and one in 64 anywhere. */
__device__ int column_of_entry(size_t i, int rows, int cols, int entries, unsigned seed)
{
    const unsigned bits = random_bits(seed, i);
    const unsigned diagonal = (float)i * cols / entries;
    return (bits % 64 == 0 ? bits >> 6 : diagonal + (bits >> 24)) % cols;
}

__global__ void spmv(const int *row_start, const int *column, const float *value, const float *x,
                     float *y, int rows)
{
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    double sum = 0.0;
    for (int e = row_start[row]; e < row_start[row + 1]; e++)
        sum += (double)value[e] * x[column[e]];
    y[row] = sum;
}

extern "C" void solve(const int *row_start, const int *column, const float *value, const float *x,
                      float *y, int rows, int cols, int entries)
{
    spmv<<<(rows + 255) / 256, 256>>>(row_start, column, value, x, y, rows);
}
