// verdict: goal_missed
// says: give each loop over it a fixed count and unroll it
// Each thread keeps its elements in an array that it indexes at run time.
#define BLOCK 256

__device__ float block_sum(float value)
{
    __shared__ float partial[BLOCK];
    partial[threadIdx.x] = value;
    __syncthreads();
    for (int half = BLOCK / 2; half > 0; half /= 2) {
        if (threadIdx.x < half)
            partial[threadIdx.x] += partial[threadIdx.x + half];
        __syncthreads();
    }
    float total = partial[0];
    __syncthreads();
    return total;
}

__global__ void layernorm(const float *x, const float *gain, const float *bias, float *y, int cols)
{
    float row[8192 / BLOCK];
    size_t start = (size_t)blockIdx.x * cols;
    float sum = 0.0f, squares = 0.0f;
    for (int c = threadIdx.x; c < cols; c += BLOCK) {
        row[c / BLOCK] = x[start + c];
        sum += row[c / BLOCK];
    }
    float mean = block_sum(sum) / cols;
    for (int c = threadIdx.x; c < cols; c += BLOCK)
        squares += (row[c / BLOCK] - mean) * (row[c / BLOCK] - mean);
    float variance = block_sum(squares) / cols;
    for (int c = threadIdx.x; c < cols; c += BLOCK)
        y[start + c] = (row[c / BLOCK] - mean) / sqrtf(variance + 1e-5f) * gain[c] + bias[c];
}

extern "C" void solve(const float *x, const float *gain, const float *bias, float *y, int rows,
                      int cols)
{
    layernorm<<<rows, BLOCK>>>(x, gain, bias, y, cols);
}
