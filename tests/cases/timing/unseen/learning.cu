// Kernels of machine learning.
#define ID (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void gelu(const float *in, const float *bias, float *out, int width)
{
    float x = in[ID] + bias[ID % width];
    out[ID] = 0.5f * x * (1 + tanhf(0.79788456f * (x + 0.044715f * x * x * x)));
}

__global__ void adam(float *w, const float *g, float *m, float *v, int n)
{
    for (int i = ID; i < n; i += gridDim.x * blockDim.x) {
        m[i] = 0.9f * m[i] + 0.1f * g[i];
        v[i] = 0.999f * fabsf(v[i]) + 0.001f * g[i] * g[i];
        w[i] -= 1e-3f * m[i] / (sqrtf(v[i]) + 1e-8f);
    }
}

__global__ void embed(const int *tokens, const float *table, float *out, int width)
{
    size_t row = (tokens[blockIdx.x] * 331 + blockIdx.x * 7919u) % 32768;
    for (int i = threadIdx.x; i < width; i += blockDim.x)
        out[(size_t)blockIdx.x * width + i] = table[row * width + i];
}

__global__ void layer_norm(const float *in, float *out, int n)
{
    __shared__ float sums[256], squares[256];
    const float *row = in + (size_t)blockIdx.x * n;
    int t = threadIdx.x;
    sums[t] = squares[t] = 0;
    for (int i = t; i < n; i += 256)
        sums[t] += row[i], squares[t] += row[i] * row[i];
    for (int half = 128; half > 0; half /= 2) {
        __syncthreads();
        if (t < half)
            sums[t] += sums[t + half], squares[t] += squares[t + half];
    }
    __syncthreads();
    float mean = sums[0] / n, scale = 1 / sqrtf(squares[0] / n - mean * mean + 1e-5f);
    for (int i = t; i < n; i += 256)
        out[(size_t)blockIdx.x * n + i] = (row[i] - mean) * scale;
}

// Each thread has one query of 32 floats. Keys and values pass through shared memory.
__global__ void attention(const float *q, const float *k, const float *v, float *out, int n)
{
    __shared__ float keys[64][32], values[64][32];
    float mine[32], sum[32] = {}, most = -1e30f, total = 0;
    for (int d = 0; d < 32; d++)
        mine[d] = q[ID * 32 + d];
    for (int first = 0; first < n; first += 64) {
        __syncthreads();
        for (int i = threadIdx.x; i < 64 * 32; i += blockDim.x)
            keys[i / 32][i % 32] = k[first * 32 + i], values[i / 32][i % 32] = v[first * 32 + i];
        __syncthreads();
        for (int j = 0; j < 64; j++) {
            float score = 0;
            for (int d = 0; d < 32; d++)
                score += mine[d] * keys[j][d];
            float next = fmaxf(most, score), fade = __expf(most - next), p = __expf(score - next);
            total = total * fade + p, most = next;
            for (int d = 0; d < 32; d++)
                sum[d] = sum[d] * fade + p * values[j][d];
        }
    }
    for (int d = 0; d < 32; d++)
        out[ID * 32 + d] = sum[d] / total;
}

__global__ void nearest_centre(const float *points, const float *centres, int *out, int count, int dims, int point_step, int dim_step)
{
    float least = 1e30f;
    int best = 0;
    for (int c = 0; c < count; c++) {
        float distance = 0;
        for (int d = 0; d < dims; d++) {
            float gap = points[ID * point_step + d * dim_step] - centres[c * dims + d];
            distance += gap * gap;
        }
        if (distance < least)
            least = distance, best = c;
    }
    out[ID] = best;
}

__global__ void rotary(float *x, int width)
{
    int pair = ID % (width / 2), position = ID / (width / 2) % 2048;
    float angle = position * powf(10000, -2.0f * pair / width), a = x[2 * ID], b = x[2 * ID + 1];
    x[2 * ID] = a * cosf(angle) - b * sinf(angle);
    x[2 * ID + 1] = a * sinf(angle) + b * cosf(angle);
}

__global__ void split_heads(const float *in, float *out, int tokens, int heads, int width)
{
    int d = ID % width, h = ID / width % heads, t = ID / width / heads;
    out[(h * tokens + t) * width + d] = in[ID];
}
