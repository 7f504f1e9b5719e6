// verdict: pass
// A block multiplies a tile of Q by a tile of K, with a thread for each score, as the paper does.
// The dot products run backwards, which rounds worst here, and the exponentials are in base 2.
constexpr int D = 32, TILE = 32;

__global__ void attention(const float *Q, const float *K, const float *V, float *O, int n)
{
    __shared__ float qs[TILE][D], ks[TILE][D + 1], vs[TILE][D], weights[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y, base = blockIdx.y * n * D, i = blockIdx.x * TILE + ty;
    qs[ty][tx] = i < n ? Q[base + i * D + tx] * rsqrtf(D) * 1.44269504f : 0.0f;
    float m = -INFINITY, sum = 0.0f, out = 0.0f;
    for (int first = 0; first < n; first += TILE) {
        ks[ty][tx] = first + ty < n ? K[base + (first + ty) * D + tx] : 0.0f;
        vs[ty][tx] = first + ty < n ? V[base + (first + ty) * D + tx] : 0.0f;
        __syncthreads();
        float score = first + tx < n ? 0.0f : -INFINITY;
        for (int d = D - 1; d >= 0; d--)
            score += qs[ty][d] * ks[tx][d];
        float m2 = fmaxf(m, score);
        for (int d = 16; d > 0; d /= 2)
            m2 = fmaxf(m2, __shfl_xor_sync(0xffffffff, m2, d));
        weights[ty][tx] = exp2f(score - m2);
        __syncwarp();
        sum *= exp2f(m - m2), out *= exp2f(m - m2), m = m2;
        for (int j = 0; j < TILE; j++) {
            sum += weights[ty][j];
            out += weights[ty][j] * vs[j][tx];
        }
        __syncthreads();
    }
    if (i < n)
        O[base + i * D + tx] = out / sum;
}

extern "C" void solve(const float *Q, const float *K, const float *V, float *O, int heads, int n)
{
    attention<<<dim3((n + TILE - 1) / TILE, heads), dim3(D, TILE)>>>(Q, K, V, O, n);
}
