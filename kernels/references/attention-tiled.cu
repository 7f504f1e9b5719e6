/* The inputs of the attention lab, its right answer, and how close a result must be. */

#include <cstdio>

#include "explain.cuh"
#include "random.cuh"

constexpr int D = 32;
constexpr float SCALE = 0.17677669f; /* 1 / sqrt(D) */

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

__device__ double score(const float *query, const float *key)
{
    double dot = 0.0;
#pragma unroll
    for (int d = 0; d < D; d++)
        dot += (double)query[d] * key[d];
    return dot * 0.17677669529663687; /* 1 / sqrt(D) */
}

/* An output is an average of values from -1 to 1, so the bound is absolute. It has room for
 * __expf, and for the rounding of scores as large as these. */
__device__ bool is_near(float a, float b) { return fabsf(a - b) <= 3e-4f; }

struct Attempt {
    float out, max;
};

/* One output of the online softmax, as a faulty kernel might compute it. Unless it
 * `rescales_output`, what each `group` keys have added is never corrected for a later maximum.
 * `values` points at the output's own column of V. */
__device__ __noinline__ Attempt attempt(const float *query, const float *keys, const float *values,
                                        int n, float scale, int group, bool rescales_output)
{
    float max = -INFINITY, sum = 0.0f, out = 0.0f, of_group = 0.0f;
#pragma unroll 1
    for (int j = 0; j < n; j++) {
        float dot = 0.0f;
#pragma unroll 1
        for (int d = 0; d < D; d++)
            dot += query[d] * keys[j * D + d];
        const float new_max = fmaxf(max, dot * scale);
        const float shrink = __expf(max - new_max), weight = __expf(dot * scale - new_max);
        max = new_max;
        sum = sum * shrink + weight;
        of_group = of_group * shrink + weight * values[j * D];
        if (!rescales_output && (j + 1) % group == 0)
            out += of_group, of_group = 0.0f;
    }
    return {(out + of_group) / sum, max};
}

/* Tries the usual mistakes on element `d` of one query's wrong output. Its head's keys and values
 * start `head` floats into K and V. */
__device__ void explain(const float *query, const float *K, const float *V, unsigned head,
                        const float *got, const float *expected, int d, int n)
{
    const float *keys = K + head, *values = V + head;
    const float max = attempt(query, keys, values + d, n, SCALE, 1, true).max;
    const float factor = got[d] / expected[d];
    bool is_scaled = true, is_not_rescaled = false;
#pragma unroll 1
    for (int k = 0; k < D; k++)
        is_scaled &= fabsf(got[k] - factor * expected[k]) <= 1e-3f * fabsf(factor);
#pragma unroll 1
    for (int group = 1; group < n; group *= 2)
        is_not_rescaled |=
            is_near(got[d], attempt(query, keys, values + d, n, SCALE, group, false).out);

    printf("It should be %.7g. ", expected[d]);
    if (!isfinite(got[d]) && fabsf(max) > 88.0f)
        printf("This query's largest score is %.4g, whose exponential does not fit in a float. "
               "Check that the running maximum is subtracted, and that it starts from -FLT_MAX.",
               max);
    else if (!isfinite(got[d]))
        printf("Look for a sum of 0, and for inf - inf, which comes of a maximum that is still "
               "-INFINITY.");
    else if (head > 0 && is_near(got[d], attempt(query, K, V + d, n, SCALE, 1, true).out))
        printf("That is what the first head's keys and values give. Each head has its own.");
    else if (is_not_rescaled)
        printf("That is what comes out if the sum is rescaled when the maximum grows, but the "
               "output is not. Multiply both by the same factor.");
    else if (is_scaled)
        printf("This query's whole output is %.4g times what it should be, so it is not divided "
               "by the right sum. %s", factor,
               factor < 1.0f ? "Check that the sum is rescaled with the output, and that a key "
                               "past the end gets no weight: a key of zeros scores 0."
                             : "Divide it by the sum of all its weights, once, at the end.");
    else if (is_near(got[d], attempt(query, keys, values + d, n, 1.0f, 1, true).out))
        printf("That is what comes out if the scores are not multiplied by SCALE.");
}

__device__ bool is_close(size_t i, const float *expected, const float *Q, const float *K,
                         const float *V, float *O, int heads, int n)
{
    if (is_near(O[i], expected[i]))
        return true;
    if (is_explaining()) {
        const unsigned row = (unsigned)i / D * D, head = (unsigned)i / (n * D) * (n * D);
        explain(Q + row, K, V, head, O + row, expected + row, i % D, n);
    }
    return false;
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
