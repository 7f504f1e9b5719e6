// Kernels whose blocks work together through shared memory, and stencils.
#define ID (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void scan_doubling(const float *in, float *out)
{
    __shared__ float s[1024];
    s[threadIdx.x] = in[ID];
    for (int d = 1; d < blockDim.x; d *= 2) {
        __syncthreads();
        float x = threadIdx.x >= d ? s[threadIdx.x - d] : 0;
        __syncthreads();
        s[threadIdx.x] += x;
    }
    out[ID] = s[threadIdx.x];
}

__global__ void scan_tree(const float *in, float *out)
{
    __shared__ float s[2048];
    int t = threadIdx.x, n = 2 * blockDim.x, first = blockIdx.x * n;
    s[t] = in[first + t];
    s[t + blockDim.x] = in[first + t + blockDim.x];
    for (int d = 1; d < n; d *= 2) {
        __syncthreads();
        int i = (t + 1) * 2 * d - 1;
        if (i < n)
            s[i] += s[i - d];
    }
    for (int d = n / 4; d > 0; d /= 2) {
        __syncthreads();
        int i = (t + 1) * 2 * d - 1;
        if (i + d < n)
            s[i + d] += s[i];
    }
    __syncthreads();
    out[first + t] = s[t];
    out[first + t + blockDim.x] = s[t + blockDim.x];
}

__global__ void bitonic(float *data)
{
    __shared__ float s[1024];
    int t = threadIdx.x;
    s[t] = data[ID];
    __syncthreads();
    for (int k = 2; k <= blockDim.x; k *= 2) {
        for (int j = k / 2; j > 0; j /= 2) {
            if ((t ^ j) > t) {
                float a = s[t], b = s[t ^ j];
                if ((a > b) == ((t & k) == 0))
                    s[t] = b, s[t ^ j] = a;
            }
            __syncthreads();
        }
    }
    data[ID] = s[t];
}

__device__ void attract(float4 me, float4 other, float3 &force)
{
    float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
    float r = rsqrtf(dx * dx + dy * dy + dz * dz + 1e-3f), s = other.w * r * r * r;
    force.x += dx * s, force.y += dy * s, force.z += dz * s;
}

template <bool TILED> __global__ void bodies(const float4 *p, float4 *out, int n)
{
    __shared__ float4 tile[256];
    float4 me = p[ID];
    float3 force = { 0, 0, 0 };
    for (int first = 0; first < n; first += 256) {
        if (TILED) {
            __syncthreads();
            tile[threadIdx.x] = p[first + threadIdx.x];
            __syncthreads();
        }
        for (int j = 0; j < 256; j++)
            attract(me, TILED ? tile[j] : p[first + j], force);
    }
    out[ID] = make_float4(force.x, force.y, force.z, 0);
}

__global__ void heat_3d(const float *in, float *out, int n)
{
    int x = ID, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z;
    int i = (z * n + y) * n + x;
    if (x > 0 && y > 0 && z > 0 && x < n - 1 && y < n - 1 && z < n - 1)
        out[i] = 0.4f * in[i] + 0.1f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]);
}

__global__ void heat_marching(const float *__restrict__ in, float *__restrict__ out, int n)
{
    int x = ID, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * n + x;
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1)
        return;
    float below = in[i], here = in[i + n * n];
    for (int z = 1; z < n - 1; z++) {
        i += n * n;
        float above = in[i + n * n];
        out[i] = 0.4f * here + 0.1f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + below + above);
        below = here, here = above;
    }
}

__global__ void filter_1d(const float *in, const float *taps, float *out, int width)
{
    float sum = 0;
    for (int j = 0; j < width; j++)
        sum += in[ID + j] * taps[j];
    out[ID] = sum;
}

// One thread works out one output of a layer with 3 x 3 filters.
__global__ void convolve_layer(const float *in, const float *w, float *out, int side, int channels)
{
    int x = ID % side, y = ID / side % side, f = ID / side / side;
    float sum = 0;
    for (int c = 0; c < channels; c++)
        for (int dy = 0; dy < 3; dy++)
            for (int dx = 0; dx < 3; dx++)
                if (y + dy < side && x + dx < side)
                    sum += in[(c * side + y + dy) * side + x + dx] * w[((f * channels + c) * 3 + dy) * 3 + dx];
    out[ID] = sum;
}

__global__ void binary_search(const int *sorted, int *out, int n)
{
    int key = (ID * 2654435761u >> 4) % n, low = 0, high = n;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    out[ID] = low;
}
