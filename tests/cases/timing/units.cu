// Kernels that each load one part of the GPU: L1, L2, shuffles, atomics, conversions and so on.
#include <cuda_fp16.h>

#define ID (blockIdx.x * blockDim.x + threadIdx.x)

// The whole grid reads a table of `mask` + 1 floats again and again.
__global__ void reread(const float *in, float *out, int mask, int trips)
{
    float sum = 0;
    for (int t = 0; t < trips; t++)
        sum += in[(ID + t * 270368) & mask];
    out[ID] = sum;
}

__global__ void read_only(const float4 *in, float *out)
{
    float4 v = in[ID];
    if (v.x + v.y + v.z + v.w == 100)
        out[0] = 1;
}

__global__ void write_only(float4 *out) { out[ID] = make_float4(1, 2, 3, 4); }

__global__ void write_scalar(float *out) { out[ID] = 1; }

__global__ void shifted_copy(const float *in, float *out, int from, int to) { out[ID + to] = in[ID + from]; }

__global__ void copy_bytes(const unsigned char *in, unsigned char *out) { out[ID] = in[ID] + 1; }

template <int N> __global__ void copy_batched(const float *__restrict__ in, float *__restrict__ out)
{
    int first = blockIdx.x * blockDim.x * N + threadIdx.x;
    float v[N];
    for (int i = 0; i < N; i++)
        v[i] = in[first + i * blockDim.x];
    for (int i = 0; i < N; i++)
        out[first + i * blockDim.x] = v[i];
}

__global__ void scatter(const float *in, float *out, unsigned mask)
{
    unsigned at = ID * 2654435761u;
    out[(at ^ at >> 15) & mask] = in[ID];
}

// Each load's address needs the load before it. `next` holds its own indices.
__global__ void chase(const int *next, int *out, int step, int mask, int trips)
{
    int at = ID;
    for (int t = 0; t < trips; t++)
        at = (next[at] + step) & mask;
    out[ID] = at;
}

__global__ void shuffles(float *out, int trips)
{
    float x = threadIdx.x;
    for (int t = 0; t < trips; t++)
        for (int d = 16; d > 0; d /= 2)
            x += __shfl_xor_sync(~0u, x, d);
    out[ID] = x;
}

__global__ void barriers(float *out, int trips)
{
    __shared__ float s[1024];
    float x = threadIdx.x;
    for (int t = 0; t < trips; t++) {
        s[threadIdx.x] = x;
        __syncthreads();
        x += s[(threadIdx.x + 33) & (blockDim.x - 1)];
        __syncthreads();
    }
    out[ID] = x;
}

template <typename T> __global__ void shared_atomics(T *out, int mask, int trips)
{
    __shared__ T bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int t = 0; t < trips; t++)
        atomicAdd(&bins[(threadIdx.x + t) & mask], T(t));
    __syncthreads();
    out[ID] = bins[threadIdx.x];
}

__global__ void spread_atomics(const float *in, float *out, int mask) { atomicAdd(&out[ID & mask], in[ID]); }

__constant__ float constants[1024];

__global__ void read_constants(float *out, int lane_step, int trips)
{
    float x = threadIdx.x;
    for (int t = 0; t < trips; t++)
        x = x * 0.5f + constants[(t + threadIdx.x * lane_step) & 1023];
    out[ID] = x;
}

template <int KIND> __global__ void library(float *out, int trips)
{
    float x = threadIdx.x * 0.001f + 0.5f;
    for (int t = 0; t < trips; t++)
        x = KIND == 0   ? expf(-x)
            : KIND == 1 ? logf(x + 1.5f)
            : KIND == 2 ? tanhf(x) + 0.25f
            : KIND == 3 ? powf(x + 1, 0.3f)
            : KIND == 4 ? erff(x) + 0.1f
            : KIND == 5 ? x * 0.999 + 0.001
            : KIND == 6 ? (float)(1.5 / (x + 1.0))
                        : (float)(int)(x * 1.5f) * 0.5f + 1;
    out[ID] = x;
}

__global__ void halves(float *out, int trips)
{
    __half2 x[4], k = __float2half2_rn(0.99f);
    for (int c = 0; c < 4; c++)
        x[c] = __float2half2_rn(threadIdx.x + c);
    for (int t = 0; t < trips; t++)
        for (int c = 0; c < 4; c++)
            x[c] = __hfma2(x[c], k, k);
    out[ID] = __low2float(__hadd2(__hadd2(x[0], x[1]), __hadd2(x[2], x[3])));
}

template <typename T> __global__ void hashes(int *out, int trips)
{
    T x = ID;
    for (int t = 0; t < trips; t++) {
        x ^= x << 13;
        x ^= x >> 7;
        x = x * (T)0x9e3779b97f4a7c15 + t;
    }
    out[ID] = (int)(x >> 8);
}

__global__ void branches(float *out, int ways, int trips)
{
    float x = threadIdx.x * 0.01f;
    for (int t = 0; t < trips; t++) {
        switch ((threadIdx.x + t) & (ways - 1)) {
        case 0: x = __sinf(x) * 0.9f + x * x * 0.01f; break;
        case 1: x = sqrtf(x * x + 1) * 0.5f; break;
        case 2: x = 1 / (x * x + 2); break;
        default: x = expf(-x * x);
        }
    }
    out[ID] = x;
}

__global__ void nothing(float *out)
{
    if (out == nullptr)
        out[ID] = 0;
}
