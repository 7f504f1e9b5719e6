/* The inputs of the layer normalisation lab, its right answer, and how close a result must be. */

#include "random.cuh"

constexpr float FAR_MEAN = 1000.0f;

/* Three kinds of row take turns: an ordinary one, one whose variance is as small as epsilon, and
 * one whose mean is far from zero. The first two elements lie on opposite sides of the centre, so
 * that even a short row has the spread of its kind. */
__device__ float activation(size_t i, int rows, int cols, unsigned seed)
{
    const unsigned kind = ((unsigned)i / cols + cols) % 3, col = (unsigned)i % cols;
    const float u = random_unit(seed, i);
    const float noise = col == 0 ? 0.5f + 0.5f * u : col == 1 ? -0.5f - 0.5f * u : 2.0f * u - 1.0f;
    return kind == 0 ? 1.0f + 3.0f * noise : kind == 1 ? 0.005f * noise : FAR_MEAN + noise;
}

/* A mean that is summed in floats, in any order, is off in proportion to its size, and moves the
 * whole row by that much. The second term allows for it. */
__device__ bool is_close(size_t i, const float *expected, const float *x, const float *gain,
                         const float *bias, float *y, int rows, int cols)
{
    const float mean_error = fabsf(x[i]) * 0x1p-24f * (32.0f + 2.0f * sqrtf(cols));
    return fabsf(y[i] - expected[i]) <= 1e-4f + mean_error;
}

__device__ double sum_of_lanes(double mine)
{
    __shared__ double sums[32];
    sums[threadIdx.x] = mine;
    __syncthreads(); /* nobody reads a sum before it is written */
    double total = 0.0;
    for (int lane = 0; lane < 32; lane++)
        total += sums[lane];
    __syncthreads(); /* the next call overwrites the sums */
    return total;
}

/* A warp takes a row, and each lane a thirty-second of it. */
__global__ void layernorm(const float *x, const float *gain, const float *bias, float *y, int cols)
{
    x += (size_t)blockIdx.x * cols;
    y += (size_t)blockIdx.x * cols;

    double sum = 0.0, squares = 0.0;
    for (int c = threadIdx.x; c < cols; c += 32)
        sum += x[c];
    const double mean = sum_of_lanes(sum) / cols;
    for (int c = threadIdx.x; c < cols; c += 32)
        squares += (x[c] - mean) * (x[c] - mean);
    const double scale = 1.0 / sqrt(sum_of_lanes(squares) / cols + 1e-5);
    for (int c = threadIdx.x; c < cols; c += 32)
        y[c] = (x[c] - mean) * scale * gain[c] + bias[c];
}

extern "C" void solve(const float *x, const float *gain, const float *bias, float *y, int rows,
                      int cols)
{
    layernorm<<<rows, 32>>>(x, gain, bias, y, cols);
}
