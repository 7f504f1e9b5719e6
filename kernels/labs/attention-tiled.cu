/* Attention in one kernel, which never stores a score.
 * Before:  n x n scores went to DRAM, came back for the softmax, and did both again as weights.
 * Now:     a thread owns one query. The keys and values pass through shared memory in tiles, and
 *          the online softmax rescales the thread's output whenever its maximum grows.
 * Predict: only O is stored, and a block reads K and V once for its QUERIES queries:
 *          8 * D / QUERIES = 2 bytes for each score.
 * Needs:   any heads up to 65,535, and any n.
 * Next:    every multiply-add takes a float from shared memory, and none uses the matrix cores. */

#include <cfloat>

#ifndef QUERIES
#define QUERIES 128 /* for each block, one to a thread */
#endif
#ifndef KEYS
#define KEYS 32 /* in a tile */
#endif
#ifndef GROUP
#define GROUP 8 /* keys that share one rescaling */
#endif
static_assert(KEYS % GROUP == 0, "groups must fill a tile");

constexpr int D = 32;                /* floats in a query, a key or a value */
constexpr int D4 = D / 4;            /* the same in float4s */
constexpr float SCALE = 0.17677669f; /* 1 / sqrt(D) */

__device__ float4 times(float4 v, float s) { return {v.x * s, v.y * s, v.z * s, v.w * s}; }

__device__ float4 add_times(float4 sum, float4 v, float s)
{
    return {sum.x + v.x * s, sum.y + v.y * s, sum.z + v.z * s, sum.w + v.w * s};
}

__device__ float add_dot(float sum, float4 a, float4 b)
{
    return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

__global__ void __launch_bounds__(QUERIES)
    attention(const float4 *Q, const float4 *K, const float4 *V, float4 *O, int n)
{
    __shared__ float4 k_tile[KEYS][D4], v_tile[KEYS][D4];
    const size_t head_start = (size_t)blockIdx.y * n * D4;
    const float4 zero = {};

    /* A thread with no query stays: it has keys and values to load for the others. */
    const int i = blockIdx.x * QUERIES + threadIdx.x;
    float4 query[D4], out[D4] = {};
#pragma unroll
    for (int d = 0; d < D4; d++)
        query[d] = i < n ? times(Q[head_start + i * D4 + d], SCALE) : zero;
    float max = -FLT_MAX, sum = 0.0f;

    for (int first = 0; first < n; first += KEYS) {
        const int keys = min(KEYS, n - first);
        for (int t = threadIdx.x; t < KEYS * D4; t += QUERIES) {
            const int j = t / D4, d = t % D4;
            k_tile[j][d] = j < keys ? K[head_start + first * D4 + t] : zero;
            v_tile[j][d] = j < keys ? V[head_start + first * D4 + t] : zero;
        }
        __syncthreads(); /* nobody reads a tile before all of it is written */

        /* All the lanes of a warp read the same key, so shared memory broadcasts it. */
        for (int group = 0; group < keys; group += GROUP) {
            float score[GROUP], new_max = max;
#pragma unroll
            for (int j = 0; j < GROUP; j++) {
                float dot = 0.0f;
#pragma unroll
                for (int d = 0; d < D4; d++)
                    dot = add_dot(dot, query[d], k_tile[group + j][d]);
                /* A key past the end must get a weight of 0, which a score of 0 would not give. */
                score[j] = group + j < keys ? dot : -FLT_MAX;
                new_max = fmaxf(new_max, score[j]);
            }

            const float shrink = __expf(max - new_max);
            max = new_max;
            sum *= shrink;
#pragma unroll
            for (int d = 0; d < D4; d++)
                out[d] = times(out[d], shrink);

#pragma unroll
            for (int j = 0; j < GROUP; j++) {
                const float weight = __expf(score[j] - max);
                sum += weight;
#pragma unroll
                for (int d = 0; d < D4; d++)
                    out[d] = add_times(out[d], v_tile[group + j][d], weight);
            }
        }
        __syncthreads(); /* nobody overwrites a tile that another thread still reads */
    }

    if (i < n)
#pragma unroll
        for (int d = 0; d < D4; d++)
            O[head_start + i * D4 + d] = times(out[d], 1.0f / sum);
}

extern "C" void solve(const float *Q, const float *K, const float *V, float *O, int heads, int n)
{
    /* A row has 128 bytes, so every row starts at a multiple of 16 and can be read as float4s. */
    const dim3 grid((n + QUERIES - 1) / QUERIES, heads);
    attention<<<grid, QUERIES>>>(
        reinterpret_cast<const float4 *>(Q), reinterpret_cast<const float4 *>(K),
        reinterpret_cast<const float4 *>(V), reinterpret_cast<float4 *>(O), n);
}
