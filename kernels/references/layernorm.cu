/* The inputs of the layer normalisation lab, its right answer, and how close a result must be. */

#include <cstdio>

#include "explain.cuh"
#include "random.cuh"

constexpr float FAR_MEAN = 1000.0f;
constexpr double EPSILON = 1e-5;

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

/* Says how a row's variance came to be `used`. */
__device__ void explain_variance(double used, double mean, double variance, int cols)
{
    printf("The row's variance is %.4g, but its outputs are those for a variance of %.4g. ",
           variance, used);
    if (fabs(used - variance * cols / (cols - 1)) < 1e-3 * (used - variance))
        printf("Divide the sum of the squares by cols, and not by cols - 1.");
    else if (fabs(used + EPSILON - variance) < 0.1 * EPSILON)
        printf("Add EPSILON to the variance, inside the square root.");
    else if (fabs(sqrt(used + EPSILON) - variance) < 1e-3 * variance)
        printf("Divide by the square root of the variance.");
    else if (fabs(used - variance) < 1e-5 * mean * mean)
        printf("The mean is %.4g, so mean(x * x) - mean * mean would lose that much to "
               "cancellation. Subtract the mean first, and square the deviations.", mean);
    else if (used - variance > 0.99 * mean * mean / cols)
        printf("Check that only deviations are squared, and that a slot past the end of the row "
               "adds nothing: a 0 there has a deviation of -mean.");
}

/* Works back from a wrong row to the mean and the variance that it was made with, by a least
 * squares fit of y - bias = gain * (scale * (x - mean) + shift). */
__device__ void explain(const float *x, const float *gain, const float *bias, const float *y,
                        int cols)
{
    double mean = 0.0, variance = 0.0;
#pragma unroll 1
    for (int c = 0; c < cols; c++)
        mean += (double)x[c] / cols;
    double uu = 0.0, ug = 0.0, gg = 0.0, uv = 0.0, gv = 0.0, vv = 0.0;
#pragma unroll 1
    for (int c = 0; c < cols; c++) {
        const double g = gain[c], u = g * (x[c] - mean), v = (double)y[c] - bias[c];
        variance += (x[c] - mean) * (x[c] - mean) / cols;
        uu += u * u, ug += u * g, gg += g * g, uv += u * v, gv += g * v, vv += v * v;
    }
    const double scale = (uv * gg - gv * ug) / (uu * gg - ug * ug), shift = (gv - scale * ug) / gg;
    const bool fits = scale > 0.0 && vv - scale * uv - shift * gv < 1e-8 * vv + 1e-12 * cols;

    if (!isfinite(vv))
        printf("Look for a division by 0, which EPSILON is there to prevent, and for the square "
               "root of a negative variance, which mean(x * x) - mean * mean can give.");
    else if (variance == 0.0)
        printf("Every deviation in this row is 0, so each output should be its column's bias.");
    else if (cols < 3)
        return; /* any two outputs fit some mean and variance */
    else if (!fits)
        printf("No one mean and variance give this row. Check that every thread gets the totals "
               "of the whole row, and that each output uses its own column's gain and bias.");
    else if (fabs(shift / scale) > 1e-4 * sqrt(variance) + 2e-6 * fabs(mean))
        printf("The row's mean is %.7g, but its outputs are those for a mean of %.7g.", mean,
               mean - shift / scale);
    else
        explain_variance(1.0 / (scale * scale) - EPSILON, mean, variance, cols);
}

/* A mean that is summed in floats, in any order, is off in proportion to its size, and moves the
 * whole row by that much. The second term allows for it. */
__device__ bool is_close(size_t i, const float *expected, const float *x, const float *gain,
                         const float *bias, float *y, int rows, int cols)
{
    const float mean_error = fabsf(x[i]) * 0x1p-24f * (32.0f + 2.0f * sqrtf(cols));
    if (fabsf(y[i] - expected[i]) <= 1e-4f + mean_error)
        return true;
    if (is_explaining()) {
        const unsigned start = (unsigned)i / cols * cols;
        printf("It should be %.7g. ", expected[i]);
        explain(x + start, gain, bias, y + start, cols);
    }
    return false;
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
    const double scale = 1.0 / sqrt(sum_of_lanes(squares) / cols + EPSILON);
    for (int c = threadIdx.x; c < cols; c += 32)
        y[c] = (x[c] - mean) * scale * gain[c] + bias[c];
}

extern "C" void solve(const float *x, const float *gain, const float *bias, float *y, int rows,
                      int cols)
{
    layernorm<<<rows, 32>>>(x, gain, bias, y, cols);
}
