// verdict: goal_missed
// says: neighbouring lanes read neighbouring entries
// Each lane takes a stretch of the row, so neighbouring lanes still read apart.
__global__ void spmv(const int *row_start, const int *column, const float *value, const float *x,
                     float *y, int rows)
{
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows)
        return;
    float sum = 0.0f;
    int slice = (row_start[row + 1] - row_start[row] + 31) / 32, begin = row_start[row] + lane * slice;
    for (int e = begin; e < min(begin + slice, row_start[row + 1]); e++)
        sum += value[e] * x[column[e]];
    for (int d = 16; d > 0; d /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, d);
    if (lane == 0)
        y[row] = sum;
}

extern "C" void solve(const int *row_start, const int *column, const float *value, const float *x,
                      float *y, int rows, int cols, int entries)
{
    spmv<<<(rows + 7) / 8, 256>>>(row_start, column, value, x, y, rows);
}
