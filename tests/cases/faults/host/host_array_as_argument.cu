float weights[2] = { 1, 1 };
__global__ void add(const float *a, const float *b, float *c, const float *w, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = w[0] * a[i] + w[1] * b[i];
}
extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    add<<<(n + 255) / 256, 256>>>(a, b, c, weights, n);
}
