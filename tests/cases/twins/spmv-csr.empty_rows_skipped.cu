// verdict: wrong_result
// says: (empty rows at both ends)
// says: y[0] was never written; it should be 0
// An empty row returns early, and stores nothing.
__global__ void spmv(const int *row_start, const int *column, const float *value, const float *x,
                     float *y, int rows)
{
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows || row_start[row] == row_start[row + 1])
        return;
    float sum = 0.0f;
    for (int e = row_start[row] + lane; e < row_start[row + 1]; e += 32)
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
