__device__ unsigned next;
__device__ volatile unsigned serving;
__global__ void dot(const float *a, const float *b, float *result, int n)
{
    __shared__ float p[256];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    p[t] = i < n ? a[i] * b[i] : 0.f;
    __syncthreads();
    for (int h = 128; h > 0; h /= 2) {
        if (t < h)
            p[t] += p[t + h];
        __syncthreads();
    }
    if (t == 0) {
        unsigned mine = atomicAdd(&next, 1);
        while (serving != mine) {
        }
        __threadfence();
        *result += p[0];
        __threadfence();
        serving = serving + 1;
    }
}
extern "C" void solve(const float *a, const float *b, float *result, int n)
{
    cudaMemset(result, 0, 4);
    dot<<<(n + 255) / 256, 256>>>(a, b, result, n);
}
