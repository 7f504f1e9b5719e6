__global__ void dot(const float *a, const float *b, float *result, int n)
{
    __shared__ float p[256];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    p[t] = i < n ? a[i] * b[i] : 0.f;
    __syncthreads();
    int h = 128;
    do {
        if (t < h)
            p[t] += p[t + h];
        __syncthreads();
        h /= 2;
    } while (h > t);
    if (t == 0)
        atomicAdd(result, p[0]);
}
extern "C" void solve(const float *a, const float *b, float *result, int n)
{
    cudaMemset(result, 0, 4);
    dot<<<(n + 255) / 256, 256>>>(a, b, result, n);
}
