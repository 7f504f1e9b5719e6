// verdict: wrong_result
// says: y[32] was never written
// says: when n is a multiple of 4
/* Pulls each value towards 0, so that all lie between -1 and 1. */
__global__ void squash(const float *x, float *y, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = x[i] / (1.0f + fabsf(x[i]));
}

extern "C" void solve(const float *x, float *y, int n)
{
    const int CHUNKS = 4;
    float *d_x, *d_y;
    cudaMalloc(&d_x, n * sizeof(float));
    cudaMalloc(&d_y, n * sizeof(float));
    cudaStream_t s[CHUNKS];
    for (int c = 0; c < CHUNKS; c++)
        cudaStreamCreate(&s[c]);
    int chunk = max(n / CHUNKS, 1);
    for (int c = 0; c < CHUNKS && c * chunk < n; c++) {
        int first = c * chunk, count = min(chunk, n - first);
        cudaMemcpyAsync(d_x + first, x + first, count * sizeof(float), cudaMemcpyHostToDevice, s[c]);
        squash<<<(count + 255) / 256, 256, 0, s[c]>>>(d_x + first, d_y + first, count);
        cudaMemcpyAsync(y + first, d_y + first, count * sizeof(float), cudaMemcpyDeviceToHost, s[c]);
    }
    cudaDeviceSynchronize();
    cudaFree(d_x);
    cudaFree(d_y);
}
