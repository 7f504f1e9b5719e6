/* A group of neighbouring lanes shares each row of a CSR matrix.
 * Before:  each lane walked a row of its own, so a load touched a sector for every lane, and the
 *          whole warp waited for the longest of its 32 rows.
 * Now:     LANES lanes read adjacent entries of one row, and add up their sums with shuffles.
 * Predict: the values and columns of a long row take 1 sector for about 8 entries, down from 8.
 * Needs:   LANES a power of two of at most 32; any matrix, with empty rows too. */

#ifndef LANES
#define LANES 16
#endif
#ifndef BLOCK
#define BLOCK 128
#endif
static_assert(32 % LANES == 0 && BLOCK % 32 == 0, "groups must fill whole warps");

constexpr int ROWS_PER_BLOCK = BLOCK / LANES;

__global__ void spmv(const int *row_start, const int *column, const float *value, const float *x,
                     float *y, int rows)
{
    const int row = blockIdx.x * ROWS_PER_BLOCK + threadIdx.x / LANES;
    const int lane = threadIdx.x % LANES;

    /* A group past the last row stays, because the shuffles name every lane of the warp. */
    float sum = 0.0f;
    if (row < rows) {
        const int end = row_start[row + 1];
        for (int e = row_start[row] + lane; e < end; e += LANES)
            sum += value[e] * x[column[e]];
    }
    for (int distance = LANES / 2; distance > 0; distance /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, distance, LANES);
    if (row < rows && lane == 0)
        y[row] = sum;
}

extern "C" void solve(const int *row_start, const int *column, const float *value, const float *x,
                      float *y, int rows, int cols, int entries)
{
    const int blocks = (rows + ROWS_PER_BLOCK - 1) / ROWS_PER_BLOCK;
    spmv<<<blocks, BLOCK>>>(row_start, column, value, x, y, rows);
}
