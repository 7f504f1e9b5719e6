// verdict: out_of_bounds
// says: runs past the end of x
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
    int chunk = (n + CHUNKS - 1) / CHUNKS;
    for (int c = 0; c * chunk < n; c++) {
        int first = c * chunk, count = chunk;
        cudaMemcpyAsync(d_x + first, x + first, count * sizeof(float), cudaMemcpyHostToDevice, s[c]);
        squash<<<(count + 255) / 256, 256, 0, s[c]>>>(d_x + first, d_y + first, count);
        cudaMemcpyAsync(y + first, d_y + first, count * sizeof(float), cudaMemcpyDeviceToHost, s[c]);
    }
    cudaDeviceSynchronize();
    cudaFree(d_x);
    cudaFree(d_y);
}
