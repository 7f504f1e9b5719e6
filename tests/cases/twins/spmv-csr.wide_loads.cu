// verdict: goal_missed
// says: a single lane walks a long row
// A thread still has a row to itself, but loads four entries at a time.
__global__ void spmv(const int *row_start, const int *column, const float *value, const float *x,
                     float *y, int rows)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    int e = row_start[row], end = row_start[row + 1];
    float s = 0;
    for (; e < end && e % 4; e++)
        s += value[e] * x[column[e]];
    for (; e + 4 <= end; e += 4) {
        float4 v = *(const float4 *)(value + e);
        int4 c = *(const int4 *)(column + e);
        s += v.x * x[c.x] + v.y * x[c.y] + v.z * x[c.z] + v.w * x[c.w];
    }
    for (; e < end; e++)
        s += value[e] * x[column[e]];
    y[row] = s;
}

extern "C" void solve(const int *row_start, const int *column, const float *value, const float *x,
                      float *y, int rows, int cols, int entries)
{
    spmv<<<(rows + 255) / 256, 256>>>(row_start, column, value, x, y, rows);
}
