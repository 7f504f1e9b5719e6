/* Attention. For each head, O = softmax(Q * transpose(K) / sqrt(D)) * V, with the softmax taken
 * along each row. Q, K, V and O each hold `heads` row-major matrices of n x D, one after another.
 * n is any length from 1 up, and the scores may be far from zero.
 *
 * This version is right, but it stores n x n scores for each head, and reads them back. */

#include <cfloat>

constexpr int D = 32;                /* floats in a query, a key or a value */
constexpr float SCALE = 0.17677669f; /* 1 / sqrt(D) */
constexpr int WARPS = 4;             /* in a block */

/* A thread takes one key, and scores it against 32 queries. */
__global__ void find_scores(const float *Q, const float *K, float *__restrict__ scores, int n)
{
    const size_t head_start = (size_t)blockIdx.z * n;
    const int j = blockIdx.x * blockDim.x + threadIdx.x;
    if (j >= n)
        return;
    float key[D];
#pragma unroll
    for (int d = 0; d < D; d++)
        key[d] = K[(head_start + j) * D + d];

    const int first = blockIdx.y * 32;
    for (int i = first; i < min(first + 32, n); i++) {
        float score = 0.0f;
#pragma unroll
        for (int d = 0; d < D; d++)
            score += Q[(head_start + i) * D + d] * key[d];
        scores[(head_start + i) * n + j] = score * SCALE;
    }
}

/* A warp takes one query, and replaces its row of scores by their softmax. */
__global__ void find_weights(float *scores, int n)
{
    const int i = blockIdx.x * WARPS + threadIdx.y;
    if (i >= n)
        return;
    float *row = scores + ((size_t)blockIdx.y * n + i) * n;

    float max = -FLT_MAX, sum = 0.0f;
    for (int j = threadIdx.x; j < n; j += 32)
        max = fmaxf(max, row[j]);
    for (int distance = 16; distance > 0; distance /= 2)
        max = fmaxf(max, __shfl_xor_sync(0xffffffff, max, distance));
    for (int j = threadIdx.x; j < n; j += 32)
        sum += __expf(row[j] - max);
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(0xffffffff, sum, distance);
    for (int j = threadIdx.x; j < n; j += 32)
        row[j] = __expf(row[j] - max) / sum;
}

/* A warp takes one query, and each lane one of the D floats of its output. */
__global__ void mix_values(const float *weights, const float *V, float *O, int n)
{
    const size_t head_start = (size_t)blockIdx.y * n;
    const int i = blockIdx.x * WARPS + threadIdx.y, d = threadIdx.x;
    if (i >= n)
        return;
    float out = 0.0f;
    for (int j = 0; j < n; j++)
        out += weights[(head_start + i) * n + j] * V[(head_start + j) * D + d];
    O[(head_start + i) * D + d] = out;
}

extern "C" void solve(const float *Q, const float *K, const float *V, float *O, int heads, int n)
{
    float *scores;
    cudaMalloc(&scores, (size_t)heads * n * n * sizeof(float));

    const dim3 block(32, WARPS), grid((n + WARPS - 1) / WARPS, heads);
    find_scores<<<dim3((n + 127) / 128, (n + 31) / 32, heads), 128>>>(Q, K, scores, n);
    find_weights<<<grid, block>>>(scores, n);
    mix_values<<<grid, block>>>(scores, V, O, n);

    cudaFree(scores);
}
