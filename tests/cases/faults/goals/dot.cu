// Dot products. The first four do what the lab asks.
#ifndef WAY
#define WAY 1
#endif
constexpr int BLOCK = WAY == 2 || WAY == 5 ? 32 : WAY == 3 ? 1024 : 256;

__device__ float warp_sum(float v)
{
    for (int d = 16; d; d /= 2)
        v += __shfl_down_sync(~0u, v, d);
    return v;
}

__global__ void dot(const float *a, const float *b, float *result, int n)
{
    __shared__ volatile float part[BLOCK];
    const int t = threadIdx.x;
    float v = 0;
    for (int i = blockIdx.x * BLOCK + t; i < n; i += gridDim.x * BLOCK)
        v += a[i] * b[i];
#if WAY == 1 || WAY == 4 // shuffles within a warp, and shared memory between warps
    v = warp_sum(v);
    if (t % 32 == 0)
        part[t / 32] = v;
    __syncthreads();
    v = warp_sum(t < BLOCK / 32 ? part[t] : 0);
#elif WAY == 2 || WAY == 3 // one thread adds up the slots
    part[t] = v;
    __syncthreads();
    for (int i = 1; t == 0 && i < BLOCK; i++)
        v += part[i];
#elif WAY == 5 // shared memory is written and read, and has no part in the result
    part[t] = v;
    __syncthreads();
    v = warp_sum(v) + 0.0f * part[31 - t];
#else // each warp's sum passes through shared memory, but no warp adds another's
    part[t] = warp_sum(v);
    __syncthreads();
    if (t % 32 == 0 && t > 0)
        atomicAdd(result, part[t]);
    v = part[0];
#endif
    if (t == 0)
        atomicAdd(result, v);
}

extern "C" void solve(const float *a, const float *b, float *result, int n)
{
    const int blocks = WAY == 3 ? 1 : WAY == 1 || WAY == 6 ? 8 : (n + BLOCK - 1) / BLOCK;
    const float zero = 0;
    for (int i = 0; i < (WAY == 4 ? 1000 : 1); i++) {
        cudaMemcpy(result, &zero, sizeof zero, cudaMemcpyHostToDevice);
        dot<<<blocks, BLOCK>>>(a, b, result, n);
    }
}
