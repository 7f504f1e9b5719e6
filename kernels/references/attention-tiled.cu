/* The inputs of the attention lab, its right answer, and how close a result must be. */

#include "random.cuh"

constexpr int D = 32;

/* The last floats of a query and a key move all that query's scores by about 113, -113 or 0. The
 * exponentials of the first two kinds overflow or vanish unless the maximum is subtracted. */
__device__ float query_element(size_t i, int heads, int n, unsigned seed)
{
    if (i % D == D - 1)
        return 80.0f * ((int)(((unsigned)i / D + n) % 3) - 1);
    return 4.0f * random_unit(seed, i) - 2.0f;
}

/* In the second head a few keys score twice as far from zero, so the maximum jumps. */
__device__ float key_element(size_t i, int heads, int n, unsigned seed)
{
    const unsigned key = (unsigned)i / D;
    const bool stands_out = key / n == 1 && key % n % 37 == 36;
    const float noise = 4.0f * random_unit(~seed, i) - 2.0f;
    return i % D == D - 1 ? (stands_out ? 16.0f : 8.0f) + 0.02f * noise : noise;
}

/* An output is an average of values from -1 to 1, so the bound is absolute. It has room for
 * __expf, and for the rounding of scores as large as these. */
__device__ bool is_close(size_t i, const float *expected, const float *Q, const float *K,
                         const float *V, float *O, int heads, int n)
{
    return fabsf(O[i] - expected[i]) <= 3e-4f;
}

__device__ double score(const float *query, const float *key)
{
    double dot = 0.0;
#pragma unroll
    for (int d = 0; d < D; d++)
        dot += (double)query[d] * key[d];
    return dot * 0.17677669529663687; /* 1 / sqrt(D) */
}

/* A thread takes a query. A double holds the exponential of any difference between these scores,
 * so the first score can stand in for the maximum. A float would not. */
__global__ void attention(const float *Q, const float *K, const float *V, float *O, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    const size_t head_start = (size_t)blockIdx.y * n * D;
    float query[D];
#pragma unroll
    for (int d = 0; d < D; d++)
        query[d] = Q[head_start + i * D + d];

    const double first = score(query, K + head_start);
    double sum = 0.0, out[D] = {};
    for (int j = 0; j < n; j++) {
        const double weight = exp(score(query, K + head_start + j * D) - first);
        sum += weight;
#pragma unroll
        for (int d = 0; d < D; d++)
            out[d] += weight * V[head_start + j * D + d];
    }
#pragma unroll
    for (int d = 0; d < D; d++)
        O[head_start + i * D + d] = out[d] / sum;
}

extern "C" void solve(const float *Q, const float *K, const float *V, float *O, int heads, int n)
{
    attention<<<dim3((n + 31) / 32, heads), 32>>>(Q, K, V, O, n);
}
