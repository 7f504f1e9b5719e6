// verdict: wrong_result
// says: no thread read value[1024]
// Takes for granted that no row has over 1,024 entries.
__global__ void spmv(const int *row_start, const int *column, const float *value, const float *x,
                     float *y, int rows)
{
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows)
        return;
    float sum = 0.0f;
    for (int e = row_start[row] + lane; e < min(row_start[row + 1], row_start[row] + 1024); e += 32)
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
