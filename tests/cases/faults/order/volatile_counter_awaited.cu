__device__ float part[2048];
__device__ unsigned done;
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
        part[blockIdx.x] = p[0];
        __threadfence();
        atomicAdd(&done, 1);
        if (blockIdx.x == 0) {
            while (*(volatile unsigned *)&done < gridDim.x) {
            }
            __threadfence();
            float s = 0;
            for (int k = 0; k < gridDim.x; k++)
                s += part[k];
            *result = s;
            done = 0;
        }
    }
}
extern "C" void solve(const float *a, const float *b, float *result, int n)
{
    cudaMemset(result, 0, 4);
    dot<<<(n + 255) / 256, 256>>>(a, b, result, n);
}
