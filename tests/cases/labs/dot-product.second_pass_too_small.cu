// expect: wrong_result
// One block cannot add up more than 512 partial sums.
__global__ void kernel(const float *a, const float *b, float *c, int n)
{
    __shared__ float s[1024];
    int t = threadIdx.x, i = (blockIdx.x * blockDim.x + threadIdx.x);
    s[t] = i < n ? a[i] * (b ? b[i] : 1) : 0;
    __syncthreads();
    if (!t) {
        float v = 0;
        for (int j = 0; j < 512; j++)
            v += s[j];
        c[blockIdx.x] = v;
    }
}

extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    float *partial;
    int g = (n + 511) / 512;
    cudaMalloc((void **)&partial, g * sizeof(float));
    kernel<<<g, 512>>>(a, b, partial, n);
    kernel<<<1, 512>>>(partial, 0, c, g);
}
