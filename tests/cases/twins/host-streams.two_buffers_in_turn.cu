// verdict: pass
/* Pulls each value towards 0, so that all lie between -1 and 1. */
__global__ void squash(const float *x, float *y, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = x[i] / (1.0f + fabsf(x[i]));
}

extern "C" void solve(const float *x, float *y, int n)
{
    int chunk = (n / 6 + 256) / 256 * 256;
    float *d[2];
    cudaStream_t s[2];
    for (int k = 0; k < 2; k++) {
        cudaStreamCreateWithFlags(&s[k], cudaStreamNonBlocking);
        cudaMallocAsync(&d[k], chunk * sizeof(float), s[k]);
    }
    for (int first = 0, k = 0; first < n; first += chunk, k = 1 - k) {
        int count = min(chunk, n - first);
        cudaMemcpyAsync(d[k], x + first, count * sizeof(float), cudaMemcpyHostToDevice, s[k]);
        squash<<<chunk / 256, 256, 0, s[k]>>>(d[k], d[k], count);
        cudaMemcpyAsync(y + first, d[k], count * sizeof(float), cudaMemcpyDeviceToHost, s[k]);
    }
    for (int k = 0; k < 2; k++) {
        cudaFreeAsync(d[k], s[k]);
        cudaStreamDestroy(s[k]);
    }
}
