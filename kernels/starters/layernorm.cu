/* Layer normalisation of each row of x:
 *     y[r][c] = (x[r][c] - mean) / sqrt(variance + EPSILON) * gain[c] + bias[c]
 * The mean and the variance are the row's own, and the variance is the mean of (x - mean)^2.
 * x and y are rows x cols and row-major, and cols is from 1 to 8192. A row's mean may be over a
 * thousand times its standard deviation.
 *
 * This version is right, but its three kernels each read the whole of x. */

constexpr float EPSILON = 1e-5f;
constexpr int WARPS = 8; /* in a block; each warp takes one row */

/* Gives every lane the sum over its warp. */
__device__ float warp_sum(float value)
{
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_xor_sync(0xffffffff, value, distance);
    return value;
}

__global__ void find_means(const float *x, float *means, int rows, int cols)
{
    const size_t row = blockIdx.x * WARPS + threadIdx.y;
    if (row >= rows)
        return;
    float sum = 0.0f;
    for (int c = threadIdx.x; c < cols; c += 32)
        sum += x[row * cols + c];
    sum = warp_sum(sum);
    if (threadIdx.x == 0)
        means[row] = sum / cols;
}

__global__ void find_variances(const float *x, const float *means, float *variances, int rows,
                               int cols)
{
    const size_t row = blockIdx.x * WARPS + threadIdx.y;
    if (row >= rows)
        return;
    const float mean = means[row];
    float squares = 0.0f;
    for (int c = threadIdx.x; c < cols; c += 32) {
        const float deviation = x[row * cols + c] - mean;
        squares += deviation * deviation;
    }
    squares = warp_sum(squares);
    if (threadIdx.x == 0)
        variances[row] = squares / cols;
}

__global__ void normalise(const float *x, const float *gain, const float *bias, const float *means,
                          const float *variances, float *__restrict__ y, int rows, int cols)
{
    const size_t row = blockIdx.x * WARPS + threadIdx.y;
    if (row >= rows)
        return;
    const float mean = means[row], scale = rsqrtf(variances[row] + EPSILON);
    for (int c = threadIdx.x; c < cols; c += 32)
        y[row * cols + c] = (x[row * cols + c] - mean) * scale * gain[c] + bias[c];
}

extern "C" void solve(const float *x, const float *gain, const float *bias, float *y, int rows,
                      int cols)
{
    float *means, *variances;
    cudaMalloc(&means, rows * sizeof(float));
    cudaMalloc(&variances, rows * sizeof(float));

    const dim3 block(32, WARPS);
    const int blocks = (rows + WARPS - 1) / WARPS;
    find_means<<<blocks, block>>>(x, means, rows, cols);
    find_variances<<<blocks, block>>>(x, means, variances, rows, cols);
    normalise<<<blocks, block>>>(x, gain, bias, means, variances, y, rows, cols);

    cudaFree(means);
    cudaFree(variances);
}
