__global__ void add(const float *a, const float *b, float *c, const float *zero, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i] + *zero;
}
extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    float *d, zero = 0;
    cudaMalloc(&d, sizeof zero);
    cudaMemcpy(&d, &zero, sizeof zero, cudaMemcpyHostToDevice);
    add<<<(n + 255) / 256, 256>>>(a, b, c, d, n);
}
