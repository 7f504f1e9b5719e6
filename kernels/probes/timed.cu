// Kernels whose predicted times the exercises show.

// Each thread scales LOADS floats, and loads them all before it uses the first.
template <int LOADS> __global__ void scale(const float *in, float *out, int n) {
    int first = blockIdx.x * blockDim.x * LOADS + threadIdx.x;
    float v[LOADS];
    for (int i = 0; i < LOADS; ++i)
        v[i] = first + i * blockDim.x < n ? in[first + i * blockDim.x] : 0.0f;
    for (int i = 0; i < LOADS; ++i)
        if (first + i * blockDim.x < n) out[first + i * blockDim.x] = 2.0f * v[i];
}

// Adds two arrays, four floats to a thread.
__global__ void add(const float4 *a, const float4 *b, float4 *c) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 x = a[i], y = b[i];
    c[i] = make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
}

// Reads n words. Each thread has LOADS of them in flight at a time.
template <typename Word, int LOADS> __global__ void read_all(const Word *in, Word *out, int n) {
    int threads = gridDim.x * blockDim.x, id = blockIdx.x * blockDim.x + threadIdx.x;
    Word bits = 0;
#pragma unroll 1
    for (int i = id; i + (LOADS - 1) * threads < n; i += LOADS * threads)
        for (int k = 0; k < LOADS; ++k) bits ^= in[i + k * threads];
    out[id] = bits;
}

// A block waits on its own chain of arithmetic, so it takes the same time however many others run.
__global__ void equal_blocks(float *out) {
    float x = threadIdx.x;
#pragma unroll 64
    for (int i = 0; i < 16384; ++i) x = x * 0.999f + 0.5f;
    out[blockIdx.x * blockDim.x + threadIdx.x] = x;
}

// Transposes an n x n matrix through a tile with PAD spare columns. Blocks are 32 x 8.
template <int PAD> __global__ void transpose(const float *in, float *out, int n) {
    __shared__ float tile[32][32 + PAD];
    int x0 = blockIdx.x * 32, y0 = blockIdx.y * 32;
    for (int y = threadIdx.y; y < 32; y += 8)
        tile[y][threadIdx.x] = in[(y0 + y) * n + x0 + threadIdx.x];
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += 8)
        out[(x0 + y) * n + y0 + threadIdx.x] = tile[threadIdx.x][y];
}
