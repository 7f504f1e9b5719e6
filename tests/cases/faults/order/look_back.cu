__device__ volatile float own[2048], prefix[2048];
__device__ volatile int status[2048];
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
        own[blockIdx.x] = p[0];
        __threadfence();
        status[blockIdx.x] = 1;
        float s = p[0];
        for (int k = blockIdx.x - 1; k >= 0; k--) {
            int seen = status[k];
            while (seen == 0)
                seen = status[k];
            __threadfence();
            s += seen == 2 ? prefix[k] : own[k];
            if (seen == 2)
                break;
        }
        prefix[blockIdx.x] = s;
        __threadfence();
        status[blockIdx.x] = 2;
        if (blockIdx.x == gridDim.x - 1)
            *result = s;
    }
}
extern "C" void solve(const float *a, const float *b, float *result, int n)
{
    cudaMemset(result, 0, 4);
    dot<<<(n + 255) / 256, 256>>>(a, b, result, n);
}
