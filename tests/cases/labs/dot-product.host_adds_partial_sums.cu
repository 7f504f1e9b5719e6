// expect: pass
// The launcher adds up one number from each block.
#define imin(a, b) (a < b ? a : b)

__global__ void kernel(const float *a, const float *b, float *c, int n)
{
    __shared__ float s[256];
    int t = threadIdx.x, i = (blockIdx.x * blockDim.x + threadIdx.x);
    float v = 0;
    while (i < n) {
        v += a[i] * b[i];
        i += blockDim.x * gridDim.x;
    }
    s[t] = v;
    __syncthreads();
    int d = blockDim.x / 2;
    while (d) {
        if (t < d)
            s[t] += s[t + d];
        __syncthreads();
        d /= 2;
    }
    if (!t)
        c[blockIdx.x] = s[0];
}

extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    int g = imin(32, (n + 255) / 256);
    float *p, *h = (float *)malloc(g * 4);
    cudaMalloc(&p, g * 4);
    kernel<<<g, 256>>>(a, b, p, n);
    cudaMemcpy(h, p, g * 4, cudaMemcpyDeviceToHost);
    float s = 0;
    for (int i = 0; i < g; i++)
        s += h[i];
    cudaMemcpy(c, &s, 4, cudaMemcpyHostToDevice);
    cudaFree(p);
    free(h);
}
