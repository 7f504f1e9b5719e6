// verdict: pass
// A butterfly gives every lane the whole sum, and they all store it.
__global__ void spmv(const int *row_start, const int *column, const float *value, const float *x,
                     float *y, int rows)
{
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows)
        return;
    float sum = 0.0f;
    for (int e = row_start[row] + lane; e < row_start[row + 1]; e += 32)
        sum += value[e] * x[column[e]];
    for (int d = 16; d > 0; d /= 2)
        sum += __shfl_xor_sync(0xffffffff, sum, d);
    y[row] = sum;
}

extern "C" void solve(const int *row_start, const int *column, const float *value, const float *x,
                      float *y, int rows, int cols, int entries)
{
    spmv<<<(rows + 7) / 8, 256>>>(row_start, column, value, x, y, rows);
}
