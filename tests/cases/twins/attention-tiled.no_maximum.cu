// verdict: wrong_result
// says: Check that the running maximum is subtracted
// No maximum is subtracted, so large scores overflow.
#define D 32
#define TILE 32

__global__ void attention(const float *Q, const float *K, const float *V, float *O, int n)
{
    __shared__ float ks[TILE][D], vs[TILE][D];
    int base = blockIdx.y * n * D, i = blockIdx.x * TILE + threadIdx.x;
    float q[D], out[D], m = 0.0f, sum = 0.0f;
    for (int d = 0; d < D; d++) {
        q[d] = i < n ? Q[base + i * D + d] : 0.0f;
        out[d] = 0.0f;
    }
    for (int first = 0; first < n; first += TILE) {
        for (int j = 0; j < TILE; j++) {
            int at = base + (first + j) * D + threadIdx.x;
            ks[j][threadIdx.x] = first + j < n ? K[at] : 0.0f;
            vs[j][threadIdx.x] = first + j < n ? V[at] : 0.0f;
        }
        __syncthreads();
        for (int j = 0; j < min(TILE, n - first); j++) {
            float score = 0.0f;
            for (int d = 0; d < D; d++)
                score += q[d] * ks[j][d];
            score /= sqrtf(D);
            float m2 = m, shrink = expf(m - m2), weight = expf(score - m2);
            sum = sum * shrink + weight;
            for (int d = 0; d < D; d++)
                out[d] = out[d] * shrink + weight * vs[j][d];
            m = m2;
        }
        __syncthreads();
    }
    if (i < n)
        for (int d = 0; d < D; d++)
            O[base + i * D + d] = out[d] / sum;
}

extern "C" void solve(const float *Q, const float *K, const float *V, float *O, int heads, int n)
{
    attention<<<dim3((n + TILE - 1) / TILE, heads), TILE>>>(Q, K, V, O, n);
}
