// verdict: goal_missed
// says: Let a warp or a block share each row
// One thread adds up a whole row in order, which is accurate enough, and slow.
__global__ void layernorm(const float *x, const float *gain, const float *bias, float *y, int rows,
                          int cols)
{
    size_t row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    x += row * cols;
    float mean = 0.0f, variance = 0.0f;
    for (int c = 0; c < cols; c++)
        mean += x[c];
    mean /= cols;
    for (int c = 0; c < cols; c++)
        variance += (x[c] - mean) * (x[c] - mean) / cols;
    for (int c = 0; c < cols; c++)
        y[row * cols + c] = (x[c] - mean) * rsqrtf(variance + 1e-5f) * gain[c] + bias[c];
}

extern "C" void solve(const float *x, const float *gain, const float *bias, float *y, int rows,
                      int cols)
{
    layernorm<<<(rows + 31) / 32, 32>>>(x, gain, bias, y, rows, cols);
}
