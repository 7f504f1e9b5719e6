__global__ void dot(const float *a, const float *b, float *out, int n)
{
    __shared__ float part[256];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    part[t] = i < n ? a[i] * b[i] : 0.0f;
    __syncthreads();
    for (int h = 128; h > 0; h /= 2) {
        if (t < h)
            part[t] += part[t + h];
        __syncthreads();
    }
    if (t == 0)
        out[blockIdx.x] = part[0];
}
extern "C" void solve(const float *a, const float *b, float *result, int n)
{
    const int blocks = (n + 255) / 256;
    float *d;
    cudaMalloc(&d, blocks * sizeof(float));
    float *h = new float[blocks];
    dot<<<blocks, 256>>>(a, b, d, n);
    cudaMemcpyAsync(h, d, blocks * sizeof(float), cudaMemcpyDeviceToHost);
    double sum = 0;
    for (int i = 0; i < blocks; i++)
        sum += h[i];
    const float total = sum;
    cudaMemcpy(result, &total, sizeof total, cudaMemcpyHostToDevice);
    delete[] d;
}
