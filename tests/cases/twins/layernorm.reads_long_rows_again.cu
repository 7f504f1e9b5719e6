// verdict: goal_missed
// says: x is read once
// says: met at 24x4096, but not at 1x
// Only a row of up to 4,096 floats is kept in shared memory. A longer one is read twice.
__global__ void layernorm(const float *x, const float *gain, const float *bias, float *y, int cols)
{
    __shared__ float row[4096];
    size_t start = (size_t)blockIdx.x * cols;
    float count = 0.0f, mean = 0.0f, squares = 0.0f;
    for (int c = threadIdx.x; c < cols; c += 32) {
        float v = x[start + c], delta = v - mean;
        if (cols <= 4096)
            row[c] = v;
        count += 1.0f;
        mean += delta / count;
        squares += delta * (v - mean);
    }
    for (int d = 16; d > 0; d /= 2) {
        float other = __shfl_down_sync(0xffffffff, count, d);
        float delta = __shfl_down_sync(0xffffffff, mean, d) - mean;
        float share = other > 0.0f ? other / (count + other) : 0.0f;
        squares += __shfl_down_sync(0xffffffff, squares, d) + delta * delta * count * share;
        mean += delta * share;
        count += other;
    }
    mean = __shfl_sync(0xffffffff, mean, 0);
    float scale = rsqrtf(__shfl_sync(0xffffffff, squares, 0) / cols + 1e-5f);
    const float *again = cols <= 4096 ? row : x + start;
    for (int c = threadIdx.x; c < cols; c += 32)
        y[start + c] = (again[c] - mean) * scale * gain[c] + bias[c];
}

extern "C" void solve(const float *x, const float *gain, const float *bias, float *y, int rows,
                      int cols)
{
    layernorm<<<rows, 32>>>(x, gain, bias, y, cols);
}
