// verdict: pass
// A warp takes a query. Each lane scores one key of the tile, and keeps one float of the output.
#define D 32
#define WARPS 8

__global__ void attention(const float *Q, const float *K, const float *V, float *O, int n)
{
    __shared__ float qs[WARPS][D], ks[32][D + 1], vs[32][D];
    int lane = threadIdx.x, warp = threadIdx.y;
    int base = blockIdx.y * n * D, i = blockIdx.x * WARPS + warp;
    qs[warp][lane] = i < n ? Q[base + i * D + lane] * rsqrtf(D) : 0.0f;
    float m = -INFINITY, sum = 0.0f, out = 0.0f;
    for (int first = 0; first < n; first += 32) {
        for (int j = warp; j < 32; j += WARPS) {
            ks[j][lane] = first + j < n ? K[base + (first + j) * D + lane] : 0.0f;
            vs[j][lane] = first + j < n ? V[base + (first + j) * D + lane] : 0.0f;
        }
        __syncthreads();
        float score = first + lane < n ? 0.0f : -INFINITY;
        for (int d = 0; d < D; d++)
            score += qs[warp][d] * ks[lane][d];
        float m2 = fmaxf(m, score);
        for (int d = 16; d > 0; d /= 2)
            m2 = fmaxf(m2, __shfl_xor_sync(0xffffffff, m2, d));
        float shrink = __expf(m - m2), mine = __expf(score - m2);
        m = m2, sum *= shrink, out *= shrink;
        for (int j = 0; j < 32; j++) {
            float weight = __shfl_sync(0xffffffff, mine, j);
            sum += weight;
            out += weight * vs[j][lane];
        }
        __syncthreads();
    }
    if (i < n)
        O[base + i * D + lane] = out / sum;
}

extern "C" void solve(const float *Q, const float *K, const float *V, float *O, int heads, int n)
{
    attention<<<dim3((n + WARPS - 1) / WARPS, heads), dim3(32, WARPS)>>>(Q, K, V, O, n);
}
