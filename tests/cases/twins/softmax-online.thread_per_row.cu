// verdict: goal_missed
// says: Let a warp or a block share each row
// The online softmax as a CPU would do it, with a thread for each row.
__global__ void softmax(const float *x, float *y, int rows, int cols)
{
    size_t row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    float m = -INFINITY, s = 0.0f;
    for (int c = 0; c < cols; c++) {
        float v = x[row * cols + c], m2 = fmaxf(m, v);
        s = s * __expf(m - m2) + __expf(v - m2);
        m = m2;
    }
    for (int c = 0; c < cols; c++)
        y[row * cols + c] = __expf(x[row * cols + c] - m) / s;
}

extern "C" void solve(const float *x, float *y, int rows, int cols)
{
    softmax<<<(rows + 31) / 32, 32>>>(x, y, rows, cols);
}
