// verdict: race
// says: writes y[0], which thread 2 of block 0 reads
// says: write the results to a second array
// Every product after the first reads and writes y.
__global__ void convert(const int *row_start, const int *column, const float *value, int *columns,
                        float *values, int rows, int width)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    for (int slot = 0; slot < width; slot++) {
        int e = row_start[row] + slot;
        bool real = e < row_start[row + 1];
        columns[slot * rows + row] = real ? column[e] : -1;
        values[slot * rows + row] = real ? value[e] : 0.0f;
    }
}

__global__ void spmv(const int *columns, const float *values, const float *x, float *y, int rows,
                     int width)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    float sum = 0.0f;
    for (int slot = 0; slot < width; slot++) {
        int col = columns[slot * rows + row];
        if (col >= 0)
            sum += values[slot * rows + row] * x[col];
    }
    y[row] = sum;
}

extern "C" void solve(const int *row_start, const int *column, const float *value, const float *x,
                      float *y, int rows, int width, int steps)
{
    int blocks = (rows + 127) / 128, *columns;
    float *values;
    cudaMalloc(&columns, (size_t)rows * width * sizeof(int));
    cudaMalloc(&values, (size_t)rows * width * sizeof(float));
    convert<<<blocks, 128>>>(row_start, column, value, columns, values, rows, width);
    for (int step = 0; step < steps; step++) {
        spmv<<<blocks, 128>>>(columns, values, step == 0 ? x : y, y, rows, width);
    }
    cudaFree(columns);
    cudaFree(values);
}
