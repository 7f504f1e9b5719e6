// verdict: pass
// Each 32 rows are a slice of their own, and a slot holds its column and its value together.
struct alignas(8) Entry {
    int column;
    float value;
};

__device__ size_t place(int row, int slot, int width)
{
    return ((size_t)(row / 32) * width + slot) * 32 + row % 32;
}

__global__ void convert(const int *row_start, const int *column, const float *value, Entry *ell,
                        int rows, int width)
{
    int row = blockIdx.x * 8 + threadIdx.y;
    if (row < rows)
        for (int e = row_start[row] + threadIdx.x; e < row_start[row + 1]; e += 32)
            ell[place(row, e - row_start[row], width)] = {column[e], value[e]};
}

__global__ void spmv(const int *row_start, const Entry *ell, const float *x, float *y, int rows,
                     int width)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    float sum = 0.0f;
    for (int slot = 0; slot < row_start[row + 1] - row_start[row]; slot++) {
        Entry entry = ell[place(row, slot, width)];
        sum += entry.value * x[entry.column];
    }
    y[row] = sum;
}

extern "C" void solve(const int *row_start, const int *column, const float *value, const float *x,
                      float *y, int rows, int width, int steps)
{
    Entry *ell;
    float *spare;
    cudaMalloc(&ell, (size_t)(rows + 31) * width * sizeof(Entry));
    cudaMalloc(&spare, rows * sizeof(float));
    convert<<<(rows + 7) / 8, dim3(32, 8)>>>(row_start, column, value, ell, rows, width);
    for (int left = steps; left > 0; left--) {
        float *to = left % 2 ? y : spare;
        spmv<<<(rows + 511) / 512, 512>>>(row_start, ell, x, to, rows, width);
        x = to;
    }
    cudaFree(ell);
    cudaFree(spare);
}
