/* The matrix is rearranged once, into the ELL layout, and every product then reads it coalesced.
 * Before:  a thread walked its row in CSR, so neighbouring lanes read a whole row apart.
 * Now:     every row is padded to `width` slots, and slot s of all the rows is stored together.
 *          A thread still takes a row, and neighbouring lanes read neighbouring addresses.
 * Predict: 4 sectors for a warp's load of values or columns, down from 32.
 * Needs:   no row longer than width, and finite values in x; any rows and steps. */

constexpr int BLOCK = 256;

/* Slot s of row r goes to s * pitch + r. A slot of padding multiplies x[r] by zero: that is an
 * element which exists, and which lies next to those that the neighbouring lanes pad with. */
__global__ void csr_to_ell(const int *row_start, const int *column, const float *value,
                           int *__restrict__ ell_column, float *__restrict__ ell_value, int rows,
                           int width, size_t pitch)
{
    const int row = blockIdx.x * BLOCK + threadIdx.x;
    if (row >= rows)
        return;
    const int start = row_start[row], length = row_start[row + 1] - start;
    for (int slot = 0; slot < width; slot++) {
        ell_column[slot * pitch + row] = slot < length ? column[start + slot] : row;
        ell_value[slot * pitch + row] = slot < length ? value[start + slot] : 0.0f;
    }
}

/* Every lane makes `width` iterations, so the loop never diverges. */
__global__ void spmv(const int *ell_column, const float *ell_value, const float *x, float *y,
                     int rows, int width, size_t pitch)
{
    const int row = blockIdx.x * BLOCK + threadIdx.x;
    if (row >= rows)
        return;
    float sum = 0.0f;
    for (int slot = 0; slot < width; slot++)
        sum += ell_value[slot * pitch + row] * x[ell_column[slot * pitch + row]];
    y[row] = sum;
}

extern "C" void solve(const int *row_start, const int *column, const float *value, const float *x,
                      float *y, int rows, int width, int steps)
{
    /* Rounding the rows up to whole warps makes every slot start at the start of a sector. */
    const size_t pitch = (rows + 31) / 32 * 32;
    const int blocks = (rows + BLOCK - 1) / BLOCK;
    int *ell_column;
    float *ell_value, *spare;
    cudaMalloc(&ell_column, width * pitch * sizeof(int));
    cudaMalloc(&ell_value, width * pitch * sizeof(float));
    cudaMalloc(&spare, rows * sizeof(float));

    csr_to_ell<<<blocks, BLOCK>>>(row_start, column, value, ell_column, ell_value, rows, width,
                                  pitch);

    /* The products write to spare and y in turn, so that the last writes to y. */
    const float *from = x;
    for (int left = steps; left > 0; left--) {
        float *to = left % 2 == 1 ? y : spare;
        spmv<<<blocks, BLOCK>>>(ell_column, ell_value, from, to, rows, width, pitch);
        from = to;
    }

    cudaFree(ell_column);
    cudaFree(ell_value);
    cudaFree(spare);
}
