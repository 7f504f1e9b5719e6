/* The matrix of the ELL lab, its right answer, and how close a result must be. */

#include <cstdio>

#include "random.cuh"

/* Rows come in pairs. One has up to `slack` entries more than the mean, and the other as many
 * fewer, so the longest possible row has `width`. */
__device__ int slack(int width) { return (width + 7) / 8; }
__device__ int mean_length(int width) { return width - slack(width); }

__device__ int start_of_row(size_t i, int rows, int width, int steps, unsigned seed)
{
    const bool inside_pair = i % 2 == 1 && i < rows;
    const int extra = (int)__umulhi(2 * slack(width) + 1, random_bits(~seed, i)) - slack(width);
    return i * mean_length(width) + (inside_pair ? extra : 0);
}

/* As in a matrix that comes from a mesh, the nth entries of neighbouring rows lie in neighbouring
 * columns. One entry in 64 lies anywhere. */
__device__ int column_of_entry(size_t i, int rows, int width, int steps, unsigned seed)
{
    const unsigned bits = random_bits(seed, i);
    const int second = (unsigned)i / (2 * mean_length(width)) * 2 + 1;
    const int second_start = start_of_row(second, rows, width, steps, seed);
    const bool in_second = i >= second_start;
    const int slot = i - (in_second ? second_start : (second - 1) * mean_length(width));
    return (bits % 64 == 0 ? bits >> 6 : second - !in_second + 41 * slot) % rows;
}

/* Values of this size leave a vector about as large after a product as it was before. */
__device__ float value_of_entry(size_t i, int rows, int width, int steps, unsigned seed)
{
    return (2.0f * random_unit(seed + 1, i) - 1.0f) * sqrtf(3.0f / mean_length(width));
}

__device__ bool is_close(size_t i, const float *expected, const int *row_start, const int *column,
                         const float *value, const float *x, float *y, int rows, int width,
                         int steps)
{
    if (fabsf(y[i] - expected[i]) <= 2e-5f * steps * (1.0f + fabsf(expected[i])))
        return true;
    printf("It should be %g.", expected[i]);
    return false;
}

__global__ void spmv(const int *row_start, const int *column, const float *value, const float *x,
                     float *y, int rows)
{
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    const int end = row_start[row + 1];
    double sum = 0.0;
    for (int e = row_start[row]; e < end; e++)
        sum += (double)value[e] * x[column[e]];
    y[row] = sum;
}

extern "C" void solve(const int *row_start, const int *column, const float *value, const float *x,
                      float *y, int rows, int width, int steps)
{
    float *before;
    cudaMalloc(&before, rows * sizeof(float));
    for (int step = 0; step < steps; step++) {
        cudaMemcpy(before, step == 0 ? x : y, rows * sizeof(float), cudaMemcpyDeviceToDevice);
        spmv<<<(rows + 255) / 256, 256>>>(row_start, column, value, before, y, rows);
    }
    cudaFree(before);
}
