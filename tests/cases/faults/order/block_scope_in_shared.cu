__global__ void dot(const float *a, const float *b, float *result, int n)
{
    __shared__ float s;
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    float v = i < n ? a[i] * b[i] : 0.f;
    if (t == 0)
        s = 0;
    __syncthreads();
    atomicAdd_block(&s, v);
    __syncthreads();
    if (t == 0)
        atomicAdd(result, s);
}
extern "C" void solve(const float *a, const float *b, float *result, int n)
{
    cudaMemset(result, 0, 4);
    dot<<<(n + 255) / 256, 256>>>(a, b, result, n);
}
