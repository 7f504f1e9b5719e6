// Numerical work, and some on integers.
#define ID (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void option_prices(const float *spot, const float *years, float *out)
{
    float s = 100 + 20 * spot[ID], t = 1.5f + years[ID], root = 0.3f * sqrtf(t);
    float d = (logf(s / 100) + 0.065f * t) / root;
    out[ID] = s * normcdff(d) - 100 * expf(-0.02f * t) * normcdff(d - root);
}

__global__ void darts(int *hits, int trips)
{
    unsigned state = ID * 747796405u + 1;
    int count = 0;
    for (int t = 0; t < trips; t++) {
        float x = (state = state * 1664525 + 1013904223) * 0x1p-32f;
        float y = (state = state * 1664525 + 1013904223) * 0x1p-32f;
        count += x * x + y * y < 1;
    }
    atomicAdd(hits, count);
}

__global__ void collatz(int *out)
{
    int steps = 0;
    for (unsigned long long x = ID + 1; x != 1; steps++)
        x = x & 1 ? 3 * x + 1 : x / 2;
    out[ID] = steps;
}

__global__ void integrate(float *out, int trips)
{
    double sum = 0, h = 1.0 / trips / gridDim.x / blockDim.x;
    for (int t = 0; t < trips; t++) {
        double x = ((double)ID * trips + t + 0.5) * h;
        sum += 4 / (1 + x * x);
    }
    out[ID] = sum * h;
}

__global__ void polynomial(const float *x, const float *c, float *out, int degree)
{
    float at = x[ID], sum = 0;
    for (int i = 0; i <= degree; i++)
        sum = sum * at + c[i];
    out[ID] = sum;
}

__global__ void shortest_paths(float *d, int n, int k)
{
    int i = blockIdx.y * blockDim.y + threadIdx.y, j = ID;
    d[i * n + j] = fminf(d[i * n + j], d[i * n + k] + d[k * n + j]);
}

__global__ void butterflies(float2 *data, int half)
{
    int k = ID & (half - 1), i = 2 * ID - k;
    float s, c;
    __sincosf(-3.14159265f * k / half, &s, &c);
    float2 a = data[i], b = data[i + half], t = { b.x * c - b.y * s, b.x * s + b.y * c };
    data[i] = { a.x + t.x, a.y + t.y };
    data[i + half] = { a.x - t.x, a.y - t.y };
}

__global__ void reverse_bits(const float *in, float *out, int bits) { out[ID] = in[__brev(ID) >> (32 - bits)]; }

__global__ void count_votes(const int *in, int *total, int n)
{
    int count = 0;
    for (int i = ID; i < n; i += gridDim.x * blockDim.x)
        count += __popc(__ballot_sync(~0u, in[i] < 30));
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, count);
}

// Solves one tridiagonal system for each thread.
__global__ void tridiagonal(const float *diagonal, float *right, float *scratch, int n, int count)
{
    float c = 0, d = 0;
    for (int i = 0; i < n; i++) {
        float pivot = 4 + diagonal[i * count + ID] - c;
        scratch[i * count + ID] = c = 1 / pivot;
        right[i * count + ID] = d = (right[i * count + ID] - d) / pivot;
    }
    for (int i = n - 2; i >= 0; i--)
        right[i * count + ID] = d = right[i * count + ID] - scratch[i * count + ID] * d;
}
