// expect: wrong_result
// The second launch reads what the first wrote, so it is no mere repeat.
__global__ void add(const float *a, const float *b, float *c, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] += a[i] + b[i];
}

extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    cudaMemset(c, 0, n * sizeof(float));
    for (int run = 0; run < 2; run++)
        add<<<(n + 255) / 256, 256>>>(a, b, c, n);
}
