// Kernels that work along the rows or columns of a matrix, or on records.
#define ID (blockIdx.x * blockDim.x + threadIdx.x)

__device__ float warp_sum(float x)
{
    for (int d = 16; d > 0; d /= 2)
        x += __shfl_xor_sync(~0u, x, d);
    return x;
}

__global__ void softmax_thread(const float *in, float *out, int n)
{
    const float *row = in + (size_t)ID * n;
    float most = -1e30f, sum = 0;
    for (int i = 0; i < n; i++)
        most = fmaxf(most, row[i]);
    for (int i = 0; i < n; i++)
        sum += expf(row[i] - most);
    for (int i = 0; i < n; i++)
        out[(size_t)ID * n + i] = expf(row[i] - most) / sum;
}

__global__ void softmax_warp(const float *in, float *out, int n)
{
    size_t first = (size_t)(ID / 32) * n;
    float most = -1e30f, sum = 0;
    for (int i = threadIdx.x % 32; i < n; i += 32)
        most = fmaxf(most, in[first + i]);
    for (int d = 16; d > 0; d /= 2)
        most = fmaxf(most, __shfl_xor_sync(~0u, most, d));
    for (int i = threadIdx.x % 32; i < n; i += 32)
        sum += expf(in[first + i] - most);
    sum = warp_sum(sum);
    for (int i = threadIdx.x % 32; i < n; i += 32)
        out[first + i] = expf(in[first + i] - most) / sum;
}

__global__ void normalise_block(const float *in, const float *gain, float *out, int n)
{
    __shared__ float parts[32];
    const float *row = in + (size_t)blockIdx.x * n;
    float sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        sum += row[i] * row[i];
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0)
        parts[threadIdx.x / 32] = sum;
    __syncthreads();
    sum = warp_sum(threadIdx.x % 32 < blockDim.x / 32 ? parts[threadIdx.x % 32] : 0);
    float scale = rsqrtf(sum / n + 1e-5f);
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        out[(size_t)blockIdx.x * n + i] = row[i] * scale * gain[i];
}

__global__ void column_sums(const float *in, float *out, int rows, int columns)
{
    float sum = 0;
    for (int r = 0; r < rows; r++)
        sum += in[(size_t)r * columns + ID];
    out[ID] = sum;
}

// The sum is kept in global memory, so every trip stores.
__global__ void column_sums_in_place(const float *in, float *out, int rows, int columns)
{
    for (int r = 0; r < rows; r++)
        out[ID] += in[(size_t)r * columns + ID];
}

struct Particle {
    float x, y, z, vx, vy, vz, mass;
};

__global__ void move_records(Particle *p, float dt)
{
    p[ID].x += p[ID].vx * dt;
    p[ID].y += p[ID].vy * dt;
    p[ID].z += p[ID].vz * dt;
}

__global__ void move_arrays(float *p, int n, float dt)
{
    for (int axis = 0; axis < 3; axis++)
        p[axis * n + ID] += p[(axis + 3) * n + ID] * dt;
}

// Each row has `length` entries, scattered within `mask` + 1 columns of the diagonal.
__global__ void sparse_rows(const float *values, const int *jumps, const float *x, float *y, int length, int mask)
{
    float sum = 0;
    for (int j = ID * length; j < (ID + 1) * length; j++)
        sum += values[j] * x[ID + ((jumps[j] * 40503 + j * 97) & mask)];
    y[ID] = sum;
}

__global__ void keep_positive(const float *in, float *out, int *count)
{
    float x = in[ID];
    if (x > 0)
        out[atomicAdd(count, 1)] = x;
}
