// Work on images.
#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)

__global__ void grey(const unsigned char *rgb, unsigned char *out, int n)
{
    int i = Y * n + X;
    out[i] = (unsigned char)(0.299f * rgb[3 * i] + 0.587f * rgb[3 * i + 1] + 0.114f * rgb[3 * i + 2]);
}

__global__ void edges(const float *in, float *out, int n)
{
    int x = X, y = Y;
    if (x < 1 || y < 1 || x > n - 2 || y > n - 2)
        return;
    const float *p = in + y * n + x;
    float gx = p[1 - n] + 2 * p[1] + p[1 + n] - p[-1 - n] - 2 * p[-1] - p[n - 1];
    float gy = p[n - 1] + 2 * p[n] + p[n + 1] - p[-n - 1] - 2 * p[-n] - p[1 - n];
    out[y * n + x] = sqrtf(gx * gx + gy * gy);
}

__global__ void box_blur(const unsigned char *in, unsigned char *out, int n, int radius)
{
    int x = X, y = Y, sum = 0, count = 0;
    for (int j = y - radius; j <= y + radius; j++)
        for (int i = x - radius; i <= x + radius; i++)
            if (i >= 0 && i < n && j >= 0 && j < n)
                sum += in[j * n + i], count++;
    out[y * n + x] = sum / count;
}

__global__ void rotate(const float *in, float *out, int n, float angle)
{
    float c = cosf(angle), s = sinf(angle), dx = X - n / 2.0f, dy = Y - n / 2.0f;
    float u = c * dx - s * dy + n / 2, v = s * dx + c * dy + n / 2, value = 0;
    if (u >= 0 && v >= 0 && u < n - 1 && v < n - 1) {
        int i = (int)v * n + (int)u;
        float a = u - floorf(u), b = v - floorf(v);
        value = (1 - b) * ((1 - a) * in[i] + a * in[i + 1]) + b * ((1 - a) * in[i + n] + a * in[i + n + 1]);
    }
    out[Y * n + X] = value;
}

__global__ void max_pool(const float *in, float *out, int n)
{
    const float *p = in + 2 * Y * n + 2 * X;
    out[Y * (n / 2) + X] = fmaxf(fmaxf(p[0], p[1]), fmaxf(p[n], p[n + 1]));
}

__global__ void life(const int *in, int *out, int n)
{
    int x = X, y = Y, alive = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            alive += in[(y + dy + n) % n * n + (x + dx + n) % n] & 1;
    out[y * n + x] = alive == 3 || (alive == 4 && in[y * n + x] & 1);
}

__global__ void median(const float *in, float *out, int n)
{
    int x = X, y = Y;
    float v[9];
    for (int k = 0; k < 9; k++)
        v[k] = in[min(y + k / 3, n - 1) * n + min(x + k % 3, n - 1)];
    for (int a = 0; a < 5; a++)
        for (int b = a + 1; b < 9; b++) {
            float low = fminf(v[a], v[b]);
            v[b] = fmaxf(v[a], v[b]), v[a] = low;
        }
    out[y * n + x] = v[4];
}

__global__ void bilateral(const float *in, float *out, int n)
{
    int x = X, y = Y;
    float centre = in[y * n + x], sum = 0, weights = 0;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++) {
            float v = in[min(max(y + dy, 0), n - 1) * n + min(max(x + dx, 0), n - 1)];
            float w = __expf(-(dx * dx + dy * dy) * 0.1f - (v - centre) * (v - centre) * 4);
            sum += v * w, weights += w;
        }
    out[y * n + x] = sum / weights;
}
